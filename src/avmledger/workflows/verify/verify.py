"""`verify`: the chain, the digests, the views and the arithmetic, then a report and a replay."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from avmledger.errors import LedgerError
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.row_types import RunRow
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.verify import Problem
from avmledger.ledger.verify.arithmetic import check_arithmetic
from avmledger.ledger.verify.catalog import check_catalog
from avmledger.ledger.verify.chain import check_chain, check_checkpoint
from avmledger.ledger.verify.rows import check_rows, sealed_parts, users_tables
from avmledger.options.ledger import VerifyOptions
from avmledger.templating import phrases
from avmledger.workflows.verify.choices import check_choices
from avmledger.workflows.verify.signatures import check_signatures, read_signers
lazy from avmledger.audit.drift import TOLERANCE
lazy from avmledger.report.evidence.match import check_report
lazy from avmledger.workflows.run.record import is_own_model, model_name
lazy from avmledger.workflows.verify.replay import replay
lazy from avmledger.workflows.verify.replay_comparison import replay_comparison
lazy from avmledger.workflows.verify.replay_drift import Inexact
lazy from avmledger.workflows.workers import workers


@dataclass
class Verification:
    """What `verify` found. It is true just when all was checked, and there are no problems."""

    checkpoint: str
    n_entries: int
    n_rows: int
    problems: list[Problem]
    # Checks that passed besides the usual ones, and checks that could not be made.
    notes: list[str] = field(default_factory=list)
    # Why a report could be neither confirmed nor shown to have been changed.
    unchecked: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems and not self.unchecked

    def __bool__(self) -> bool:
        return self.ok


def verify(options: VerifyOptions, ledger: LedgerFile) -> Verification:
    signers = read_signers(options.signers)
    verification = _check_ledger(ledger, options.checkpoint, signers)
    if options.report and verification.ok:
        path = Path(options.report)
        found = check_report(ledger, path, options.checkpoint)
        verification.problems += [Problem(None, str(path), detail) for detail in found.problems]
        verification.unchecked += found.unchecked
        verification.notes += found.notes
    if options.replay and not verification.problems:
        _replay(verification, ledger, options)
    return verification


def _check_ledger(
    ledger: LedgerFile, checkpoints: Sequence[str], signers: str | None
) -> Verification:
    with ledger.read() as reader:
        verification = check_seals(reader, checkpoints)
        # With rows missing or mistyped, the later checks may not even run.
        if verification.ok:
            others = sorted(users_tables(reader, sealed_parts(reader.entries())))
            verification.problems += check_catalog(reader, others)
            if others:
                verification.notes.append(phrases.verify.users_tables(others))
            if reader.head and not reader.is_current:
                verification.notes.append(phrases.verify.other_release)
        try:
            verification.problems += check_arithmetic(reader)
            if verification.ok:
                verification.problems += check_choices(reader)
        except (LedgerError, *reader.QUERY_ERRORS):
            if verification.ok:
                raise
        if verification.ok:
            verification.problems, notes = check_signatures(reader, signers)
            verification.notes += notes
    return verification


def check_seals(
    reader: Reader, checkpoints: Sequence[str] = (), tables: Set[str] | None = None
) -> Verification:
    """The chain and the digests: whether the rows are the ones that were recorded."""
    entries = reader.entries()
    problems = list(check_chain(entries))
    n_rows = 0
    # An entry that is not as it was sealed cannot say which rows there should be.
    if not problems:
        try:
            parts = sealed_parts(entries)
            n_rows = sum(part["rows"] for _, part in parts)
            problems += check_rows(reader, parts, tables)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            problems.append(Problem(None, "stored_entries", f"a manifest is malformed: {error!r}"))
    for checkpoint in checkpoints:
        problems += check_checkpoint(entries, checkpoint)
    return Verification(reader.checkpoint, len(entries), n_rows, problems)


def _replay(verification: Verification, ledger: LedgerFile, options: VerifyOptions) -> None:
    """Refit every run. The ledger names a user's own model, but cannot supply it."""
    with ledger.read() as reader:
        runs = reader.select(RunRow, "runs", "run_id")
        comparisons = reader.select(Row, "stored_comparisons", "comparison_id")
    own_models = {model_name(model): model for model in options.models}
    outcomes: list[list[Problem | Inexact]] = []
    with workers(options.jobs, None) as pool:
        for run in runs:
            if is_own_model(run["model"]) and run["model"] not in own_models:
                verification.notes.append(phrases.verify.not_replayed(run))
                continue
            outcomes.append(list(replay(ledger, run, own_models.get(run["model"]), pool)))
        for comparison in comparisons:
            outcomes.append(list(replay_comparison(ledger, comparison["comparison_id"], pool)))
    for outcome in (each for found in outcomes for each in found):
        if isinstance(outcome, Inexact):
            verification.notes.append(outcome.note)
        else:
            verification.problems.append(outcome)
    n_fits = len(runs) + len(comparisons)
    verification.notes.append(phrases.verify.replayed(outcomes.count([]), n_fits, TOLERANCE))
