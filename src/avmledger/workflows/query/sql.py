"""`sql`: a user's own questions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

lazy from pandas import DataFrame

from avmledger.ledger import query
from avmledger.ledger.reader import Reader
from avmledger.ledger.store import LedgerFile
from avmledger.outputs import replacing
from avmledger.spreadsheets import Sheet
lazy from avmledger.spreadsheets.xlsx import write_xlsx

Rows = Iterator[Sequence[Any]]

_ROWS_AT_A_TIME = 10_000


def stream[Result](
    ledger: LedgerFile,
    sql: str,
    consume: Callable[[list[str], Rows], Result],
    seconds: float | None = None,
) -> Result:
    """Hand the column names and the rows to `consume`, without holding them all in memory."""
    with (
        ledger.read() as reader,
        _blaming_the_query(),
        query.time_limit(reader, seconds) if seconds else nullcontext(),
    ):
        return consume(*_result(reader, sql))


def _result(reader: Reader, sql: str) -> tuple[list[str], Rows]:
    result = query.execute(reader, sql)
    batches = iter(lambda: result.fetchmany(_ROWS_AT_A_TIME), [])
    return [column[0] for column in result.description], (row for rows in batches for row in rows)


def frame(ledger: LedgerFile, sql: str, parameters: Any = None) -> DataFrame:
    with ledger.read() as reader, _blaming_the_query():
        return query.execute(reader, sql, parameters).df()


def to_parquet(ledger: LedgerFile, sql: str, path: Path) -> None:
    with replacing(path) as draft, ledger.read(allowed=draft) as reader, _blaming_the_query():
        query.write_parquet(reader, sql, draft)


def to_workbook(ledger: LedgerFile, sql: str, path: Path) -> None:
    """The result, and then the query with the checkpoint that it was asked at."""
    with ledger.read() as reader, _blaming_the_query():
        about = Sheet("Query", ["query", "checkpoint"], [[sql, reader.checkpoint]])
        result = Sheet("Result", *_result(reader, sql))
        write_xlsx(path, [result, about], footer=reader.checkpoint)


@contextmanager
def _blaming_the_query() -> Iterator[None]:
    try:
        yield
    except Reader.QUERY_ERRORS as error:
        raise query.refusal(error) from error
