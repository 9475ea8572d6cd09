"""What the pages share: the ledger, what is remembered of it, links and paging."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from flask import abort, current_app, request, url_for

from avmledger.browse.served_ledger import ServedLedger
from avmledger.ledger.queries import query_text
from avmledger.ledger.reader import Row
from avmledger.report.links import served
from avmledger.report.page import environment

ROWS_ON_A_PAGE = 100
_MOST_REMEMBERED = 24
_MOST_DIGITS = 9


class Site:
    def __init__(self, path: Path, time_limit: float) -> None:
        self.ledger = ServedLedger(path)
        self.time_limit = time_limit
        self._answer = lru_cache(_MOST_REMEMBERED)(lambda _state, work, *given: work(*given))

    def remembered[Result](self, work: Callable[..., Result], *arguments: Hashable) -> Result:
        """The result of slow work, which is done again once the file has changed."""
        with self.ledger.read() as reader:
            state = reader.checkpoint, self.ledger.path.stat().st_mtime_ns
        return cast(Result, self._answer(state, work, *arguments))


def site() -> Site:
    return cast(Site, current_app.extensions["site"])


@dataclass(frozen=True)
class Links:
    """The addresses that a page can lead to. `run_id` is the run that it is about, if one."""

    run_id: int | None

    @property
    def ledger(self) -> Path:
        return site().ledger.path

    @property
    def page(self) -> str | None:
        return request.endpoint

    def to(self, page: str, /, **values: Any) -> str:
        return url_for(page, **{"run_id": self.run_id, **values})

    def here(self, **changed: Any) -> str:
        """This address with some of its values changed, and back at the first rows."""
        kept = {**request.args, "page": None, **(request.view_args or {})}
        names = [name for name in kept if not name.startswith("_") and name != "endpoint"]
        return url_for(request.endpoint or "", **{name: kept[name] for name in names} | changed)

    def rows_of(self, query: str, **parameters: object) -> str:
        return query_text(f"browse/{query}", **{"run_id": self.run_id, **parameters})

    def cell(self, row: Row, fields: str) -> str | None:
        """Where a table's cell leads, given the columns of the row that it shows."""
        shown, run_id = fields.split(), row.get("run_id", self.run_id)
        if run_id is None:
            return None
        if "property_id" in shown:
            where = {"id": row["property_id"], "split": row.get("split_no")}
            return self.to("property_page", run_id=run_id, **where)
        if "subgroup" in shown and row.get("kind") == "sale":
            return self.to("property_page", run_id=run_id, id=row["subgroup"])
        if "subgroup" in shown and isinstance(row.get("subgroup_no"), int):
            where = {"subgroup_no": row["subgroup_no"], "regime": row.get("regime")}
            return self.to("group_page", run_id=run_id, **where)
        if "subgroup" in shown:
            named = {name: row.get(name) for name in ("dimension", "subgroup", "regime")}
            return self.to("named_group", run_id=run_id, **named)
        if shown in (["split_no"], ["regime"]) and "subgroup" not in row:
            where = {"regime": row.get("regime"), "split": row.get("split_no")}
            return self.to("group_page", run_id=run_id, subgroup_no=0, **where)
        return None


@contextmanager
def linking(run_id: int | None) -> Iterator[None]:
    before = served.set(Links(run_id))
    try:
        yield
    finally:
        served.reset(before)


def render(template: str, run_id: int | None = None, /, **context: Any) -> str:
    with linking(run_id):
        return environment().get_template(f"browse/{template}.html").render(context)


def number(name: str) -> int | None:
    """A whole number in the address."""
    text = request.args.get(name)
    if not text:
        return None
    if not (text.isdecimal() and len(text) <= _MOST_DIGITS):
        abort(400, f"'{name}' must be a whole number.")
    return int(text)


@dataclass(frozen=True)
class Paging:
    page: int

    @classmethod
    def asked(cls) -> Paging:
        return cls(number("page") or 1)

    @property
    def start(self) -> int:
        return (self.page - 1) * ROWS_ON_A_PAGE

    @property
    def stop(self) -> int:
        return self.start + ROWS_ON_A_PAGE

    def of[Result](self, rows: Sequence[Result]) -> Sequence[Result]:
        return rows[self.start : self.stop]
