"""The options of the commands that work on recorded runs."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from avmledger.options.base import ForceOption, Help, Options
from avmledger.options.kinds import (
    File,
    Flag,
    Models,
    NameOrNumber,
    Number,
    Output,
    Text,
    Texts,
    Whole,
    Wholes,
)
from avmledger.options.run import JobsOption

DECISIONS = ("approve", "conditional", "reject")

RunArgument = Annotated[Whole, Help("RUN", "The run. By default, the latest.", is_argument=True)]
RunNumber = Annotated[Whole, Help("N", "The run. By default, the latest.")]


@dataclass(frozen=True)
class CheckOptions(Options):
    run: RunArgument = None
    _: KW_ONLY
    topic: Annotated[Texts, Help("NAME", "Only this topic, such as coverage or ratio.")] = ()
    regime: Annotated[Texts, Help("NAME", "Only this regime.")] = ()
    strict: Annotated[Flag, Help("", "Exit 1 on any unclear finding too.")] = False


@dataclass(frozen=True)
class SignoffOptions(Options):
    run: RunArgument = None
    _: KW_ONLY
    decision: Annotated[Text, Help("WORD", "approve, conditional or reject.", choices=DECISIONS)]
    reviewer: Annotated[Text, Help("NAME", "Who decided. By default, your login.")] = None
    note: Annotated[
        Text, Help("TEXT", "Reasons or conditions. Approving a failing run needs one.")
    ] = None
    key: Annotated[File, Help("FILE", "Sign with this SSH key, or its .pub if in the agent.")] = (
        None
    )


@dataclass(frozen=True)
class ExplainOptions(Options):
    property_id: Annotated[
        NameOrNumber,
        Help("PROPERTY", "Its id, or its sale_no if the run had no --id.", is_argument=True),
    ]
    _: KW_ONLY
    split: Annotated[Whole, Help("N", "Walk through its interval in this split.")] = None
    run: RunNumber = None


@dataclass(frozen=True, kw_only=True)
class BrowseOptions(Options):
    port: Annotated[Whole, Help("N", "The port on this machine. By default, a free one.")] = None
    no_open: Annotated[Flag, Help("", "Only print the address.")] = False
    time_limit: Annotated[
        Number, Help("SECONDS", "Stop a query of the SQL box after this long. By default, 30.")
    ] = 30


@dataclass(frozen=True)
class ReportOptions(ForceOption):
    path: Annotated[
        Output,
        Help("FILE", ".html or .xlsx. By default, report.html.", flags=("-o", "--output")),
    ] = "report.html"
    runs: Annotated[Wholes, Help("RUN", "The runs. By default, the latest.", is_argument=True)] = ()
    _: KW_ONLY
    seal: Annotated[
        Text,
        Help(
            "WHEN",
            "always or never record its digest. By default, if the ledger is yours and is free.",
            choices=("always", "never"),
        ),
    ] = None


@dataclass(frozen=True)
class VerifyOptions(JobsOption):
    checkpoint: Annotated[Texts, Help("TEXT", "Prove that the ledger still extends this.")] = ()
    _: KW_ONLY
    report: Annotated[File, Help("FILE", "Check this report. Exit 4 if that cannot be done.")] = (
        None
    )
    signers: Annotated[
        File, Help("FILE", "Require sign-offs signed by keys in this allowed-signers file.")
    ] = None
    replay: Annotated[Flag, Help("", "Also refit every run from its stored sales.")] = False
    models: Annotated[
        Models, Help("MODULE:FACTORY", "Let --replay use your own model.", flags=("--model",))
    ] = ()
