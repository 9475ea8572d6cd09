"""The cookbook's questions, filled in for one run."""

import tomllib
from string import Template
from typing import TypedDict

from avmledger.ledger.connection import literal, quoted
from avmledger.ledger.definitions import SQL_FOLDER
from avmledger.ledger.reader import Reader, Row


class Question(TypedDict):
    title: str
    note: str
    sql: str


def questions(reader: Reader, run_id: int) -> list[Question]:
    [run] = reader.fetch(Row, "browse/cookbook_run", run_id=run_id)
    values = {
        "run_id": run_id,
        "level": run["level"],
        "regime": literal(run["regime"]),
        "table": quoted(run["table_name"]),
        "feature": quoted(run["feature"]),
    }
    book = tomllib.loads((SQL_FOLDER / "cookbook.toml").read_text("utf-8"))
    return [
        Question(
            title=found["title"],
            note=found.get("note", ""),
            sql=Template(found["sql"]).substitute(values),
        )
        for found in book["question"]
    ]
