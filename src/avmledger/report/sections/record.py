"""What went in, who signed, and the hashes that tie the report to its ledger."""

import json
from collections.abc import Mapping
from typing import Any

from avmledger.report.audited import Audited
from avmledger.report.blocks import Column, Figure, Section
from avmledger.report.formats import capital, count, moment
from avmledger.report.sentences import reconciliation
from avmledger.wording import listed

_MOST_NAMED = 60
_MOST_SIGNOFFS = 20


def data_section(audit: Audited) -> Section:
    dataset_id = audit.dataset["dataset_id"]
    query = audit.ask(f"""
        select 'used' as outcome, n_sales as n_rows from datasets where dataset_id = {dataset_id}
        union all
        select 'excluded: ' || reason, count(*) from exclusions where dataset_id = {dataset_id}
        group by reason
        order by outcome desc
    """)
    counts, *remarks = reconciliation(audit.dataset)
    reading = audit.dataset["options"]["reading"]
    left_out = [c["name"] for c in audit.dataset["columns"] if c["used_as"] == "left out"]
    lists = {
        "Filters": reading["where"],
        "Derived columns": reading["derive"],
        "Features": [] if audit.is_supplied else audit.dataset["options"]["features"],
        "Columns left out": left_out,
    }
    remarks += [f"{name}: {listed(found, _MOST_NAMED)}." for name, found in lists.items() if found]
    columns = [Column("Rows", "outcome", capital, "text"), Column("Number", "n_rows", count)]
    figure = Figure("Every row accounted for", counts, query, columns, notes=remarks)
    return Section("The data", [figure])


def record_section(audit: Audited) -> Section:
    run, dataset = audit.run, audit.dataset
    settings = {name: value for name, value in audit.settings.items() if name != "ties_at_cuts"}
    profile = settings.pop("profile")
    points = [
        ("Data.", f"{dataset['name']}, with SHA-256 `{dataset['sha256']}`."),
        ("Joined file.", (joined := dataset["options"]["join_sha256"]) and f"SHA-256 `{joined}`."),
        ("Credit.", dataset["credit"]),
        ("Run.", f"Sealed on {moment(run['recorded_at'])}, at checkpoint `{run['checkpoint']}`."),
        ("Settings.", _spelled(settings)),
        ("Tolerances.", _spelled(profile)),
        ("Software.", _spelled(run["environment"])),
        (
            "This report.",
            f"It shows the ledger at checkpoint `{audit.reader.checkpoint}`. Keep that apart from "
            "the ledger: `avmledger verify --checkpoint` then proves that nothing up to it was "
            "rewritten. It does not prove that the sales were true.",
        ),
    ]
    signoffs = _signoffs(audit)
    if not signoffs.query.rows:
        points.append(("Sign-off.", f"None is recorded (`avmledger signoff {audit.run_id}`)."))
    return Section("Provenance and sign-off", [signoffs], points=[p for p in points if p[1]])


def _spelled(values: Mapping[str, Any]) -> str:
    def told(value: Any) -> str:
        if isinstance(value, list) and value:
            return (", " if isinstance(value[0], str) else " to ").join(map(told, value))
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    return "; ".join(f"{name} {told(value)}" for name, value in values.items() if value) + "."


def _signoffs(audit: Audited) -> Figure:
    query = audit.ask(f"""
        select recorded_at, reviewer, decision, note, entry_no, count(*) over () as n_in_all
        from signoffs
        where run_id = {audit.run_id}
        order by entry_no desc
        limit {_MOST_SIGNOFFS}
    """)
    return Figure(
        "Sign-off",
        "Each decision is sealed with the findings as they stood. The latest comes first. The "
        "ledger records a reviewer's name, but does not authenticate it.",
        query,
        [
            Column("When", "recorded_at", moment, "word"),
            Column("Reviewer", "reviewer", style="text"),
            Column("Decision", "decision", style="word"),
            Column("Note", "note", style="text"),
            Column("Entry", "entry_no"),
        ],
    )
