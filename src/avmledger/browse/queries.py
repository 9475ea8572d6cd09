"""The SQL box, its download and the schema."""

import io
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from flask import request, send_file
from flask.typing import ResponseReturnValue

from avmledger.browse.site import Links, Paging, number, render, site
from avmledger.errors import InputError
from avmledger.ledger.connection import quoted
from avmledger.serialise import write_csv
from avmledger.wording import query_cell
from avmledger.workflows.query import cookbook, schema, sql


@dataclass(frozen=True)
class _Result:
    names: list[str]
    rows: list[Sequence[Any]]
    has_more: bool

    def address(self, values: Sequence[Any], column_no: int) -> str | None:
        """A property or a group leads to its page or, if the row names no run, to a search."""
        name, value = self.names[column_no], values[column_no]
        if name not in ("property_id", "subgroup") or not isinstance(value, str):
            return None
        row = dict(zip(self.names, values, strict=True))
        if row.get("kind") == "sale" or not isinstance(row.get("run_id"), int):
            return None if value == "all" else Links(number("run_id")).to("find_page", q=value)
        return Links(None).cell(row, name)


def sql_page() -> ResponseReturnValue:
    text, paging = request.args.get("sql", ""), Paging.asked()
    if not text.strip():
        return _box()
    try:
        result = sql.stream(site().ledger, text, partial(_one_page, paging), site().time_limit)
    except InputError as error:
        return _box(problem=str(error)), 400
    return _box(result=result, paging=paging)


def download() -> ResponseReturnValue:
    """Written out first, so that a failure leaves no half file, and a slow reader holds no lock."""
    # With the mark, Excel reads the file as UTF-8.
    out = io.TextIOWrapper(tempfile.TemporaryFile(), "utf-8-sig", newline="")  # noqa: SIM115
    try:
        text = request.args.get("sql", "")
        sql.stream(site().ledger, text, partial(write_csv, out), site().time_limit)
    except InputError as error:
        out.close()
        return _box(problem=str(error)), 400
    file = out.detach()
    file.seek(0)
    return send_file(file, "text/csv", as_attachment=True, download_name="avmledger.csv")


def schema_page(name: str) -> str:
    [view] = schema.schema(site().ledger, name)
    run_id = number("run_id")
    text = f"select *\nfrom {quoted(view['name'])}"
    if run_id and any(column["name"] == "run_id" for column in view["columns"]):
        text += f"\nwhere run_id = {run_id}"
    return render("schema", run_id, view=view, sql=text)


def _one_page(paging: Paging, names: list[str], rows: sql.Rows) -> _Result:
    shown = list(islice(rows, paging.start, paging.stop))
    return _Result(names, shown, has_more=next(rows, None) is not None)


def _box(**shown: object) -> str:
    wanted = number("run_id")
    with site().ledger.read() as reader:
        has_runs = reader.last("stored_runs", "run_id") is not None
        run_id = reader.run_id(wanted) if has_runs else None
        questions = cookbook.questions(reader, run_id) if run_id else []
    return render(
        "sql",
        wanted,
        text=request.args.get("sql", "").replace("\r\n", "\n"),
        questions=questions,
        asked_of=run_id,
        views=schema.schema(site().ledger),
        time_limit=site().time_limit,
        as_cell=query_cell,
        **shown,
    )
