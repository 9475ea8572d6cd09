"""The second opinion: the queries in sql/checks, each of which returns the rows that are wrong.

A check that takes $run_id is run on a few splits at a time, which bounds its memory. It must
filter on $first_split and $last_split, and may use $dataset_id and $max_sale_no. One that concerns
most runs takes $first_run and $last_run instead, with $first_dataset and $last_dataset, so that
small runs share its planning.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from avmledger.ledger.definitions import SQL_FOLDER
from avmledger.ledger.queries import filled_in, without_comments
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.verify import Problem

_ROWS_AT_A_TIME = 12_000_000
_ROWS_OF_SMALL_RUNS = 1_000_000  # Beside the work on more, planning hardly counts.
_MOST_SHOWN = 5

Scope = dict[str, int]


@dataclass(frozen=True)
class _Check:
    sql: str
    parameters: frozenset[str]
    # The table that the check is about, if most runs have no rows there.
    only_with: str | None


def check_arithmetic(reader: Reader) -> Iterator[Problem]:
    runs = reader.fetch(Row, "runs/sizes")
    for check in _checks():
        for scope in _scopes(reader, check, runs):
            sql = f"select * from (\n{check.sql}\n) limit {_MOST_SHOWN}"
            for row in reader.rows(filled_in(sql, scope)):
                yield Problem(row["entry_no"], row["table_name"], row["problem"])


@cache
def _checks() -> list[_Check]:
    return [_load(path.read_text("utf-8")) for path in sorted(SQL_FOLDER.glob("checks/*.sql"))]


def _load(source: str) -> _Check:
    only_with = re.search(r"^-- Only for runs with rows in (\w+)", source, re.MULTILINE)
    return _Check(
        without_comments(source),
        frozenset(re.findall(r"\$(\w+)", source)),
        only_with[1] if only_with else None,
    )


def _scopes(reader: Reader, check: _Check, runs: list[Scope]) -> Iterator[Scope]:
    if not check.parameters:
        yield {}
        return
    if check.only_with:
        concerned = reader.arrays(f"select distinct run_id from {check.only_with}")["run_id"]
        wanted = set(concerned.tolist())
        runs = [run for run in runs if run["run_id"] in wanted]
    for batch in ([run] for run in runs) if "run_id" in check.parameters else _batches(runs):
        datasets = [run["dataset_id"] for run in batch]
        scope = batch[0] | {
            "first_run": batch[0]["run_id"],
            "last_run": batch[-1]["run_id"],
            "first_dataset": min(datasets),
            "last_dataset": max(datasets),
            "max_sale_no": max(run["max_sale_no"] for run in batch),
        }
        n_splits = max(run["n_splits"] for run in batch)
        step = max(1, _ROWS_AT_A_TIME // scope["max_sale_no"])
        for first in range(0, n_splits, step):
            yield scope | {"first_split": first, "last_split": first + step - 1}


def _batches(runs: list[Scope]) -> Iterator[list[Scope]]:
    """Small runs that follow each other go together. A large one goes alone."""
    batch: list[Scope] = []
    n_rows = 0
    for run in runs:
        size = run["max_sale_no"] * run["n_splits"]
        if batch and (
            n_rows + size > _ROWS_OF_SMALL_RUNS or run["run_id"] > batch[-1]["run_id"] + 1
        ):
            yield batch
            batch, n_rows = [], 0
        batch.append(run)
        n_rows += size
    if batch:
        yield batch
