"""The second opinion: the queries in sql/checks, each of which returns the rows that are wrong.

A check that takes $run_id is run on a few splits at a time, which bounds its memory. It must
filter on $first_split and $last_split, and may use $dataset_id and $max_sale_no.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from avmledger.ledger.definitions import SQL_FOLDER
from avmledger.ledger.reader import Reader
from avmledger.ledger.verify import Problem

_ROWS_AT_A_TIME = 12_000_000
_MOST_SHOWN = 5


@dataclass(frozen=True)
class _Check:
    sql: str
    parameters: frozenset[str]
    # The table that the check is about, if most runs have no rows there.
    only_with: str | None


def check_arithmetic(reader: Reader) -> Iterator[Problem]:
    checks = [_load(path.read_text("utf-8")) for path in sorted(SQL_FOLDER.glob("checks/*.sql"))]
    runs = reader.rows(
        "select run.run_id, run.dataset_id, dataset.n_sales as max_sale_no, "
        "(select max(split_no) from stored_splits where run_id = run.run_id) as last "
        "from stored_runs as run inner join stored_datasets as dataset using (dataset_id) "
        "order by run.run_id"
    )
    for check in checks:
        if "run_id" not in check.parameters:
            yield from _run(reader, check, {})
            continue
        for run in _runs_concerned(reader, check, runs):
            step = max(1, _ROWS_AT_A_TIME // run["max_sale_no"])
            for first in range(0, (run["last"] or 0) + 1, step):
                scope = {**run, "first_split": first, "last_split": first + step - 1}
                yield from _run(reader, check, scope)


def _load(source: str) -> _Check:
    only_with = re.search(r"^-- Only for runs with rows in (\w+)", source, re.MULTILINE)
    return _Check(
        source.rstrip().removesuffix(";"),
        frozenset(re.findall(r"\$(\w+)", source)),
        only_with[1] if only_with else None,
    )


def _runs_concerned(
    reader: Reader, check: _Check, runs: list[dict[str, int]]
) -> list[dict[str, int]]:
    if check.only_with is None:
        return runs
    concerned = {
        row["run_id"] for row in reader.rows(f"select distinct run_id from {check.only_with}")
    }
    return [run for run in runs if run["run_id"] in concerned]


def _run(reader: Reader, check: _Check, scope: dict[str, int]) -> Iterator[Problem]:
    parameters = {name: scope[name] for name in check.parameters}
    for row in reader.rows(f"select * from (\n{check.sql}\n) limit {_MOST_SHOWN}", parameters):
        yield Problem(row["entry_no"], row["table_name"], row["problem"])
