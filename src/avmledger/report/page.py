"""Filling a page's template, and stamping it with what it was made from."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from avmledger.outputs import replacing
from avmledger.report import charts, filters, svg
from avmledger.report.groups import group_checks
from avmledger.report.ranking import FirstScreen
from avmledger.templating import new_environment
from avmledger.version import VERSION

STAMP_NAME = "avmledger-page"
# Users' text is escaped, so it cannot pass for one.
_PLACE = re.compile(r"<!--chart (\d+)-->")


@dataclass(frozen=True)
class Draft:
    """A page but for its charts, which are slow to draw and so wait until the ledger is free."""

    html: str
    drawings: list[tuple[svg.Drawing, int]]

    def finished(self) -> str:
        return _PLACE.sub(lambda place: svg.svg(*self.drawings[int(place[1])]), self.html)

    def write(self, path: Path) -> None:
        html = self.finished()
        with replacing(path) as temporary:
            temporary.write_bytes(html.encode())


def draft(kind: str, ids: Sequence[int], checkpoint: str, **context: Any) -> Draft:
    """The page `kind`.html. `verify --report` makes it again from the first three arguments."""
    drawings: list[tuple[svg.Drawing, int]] = []

    def place(drawing: svg.Drawing, width: int) -> Markup:
        drawings.append((drawing, width))
        return Markup("<!--chart {}-->").format(len(drawings) - 1)

    stamp = {"kind": kind, "ids": list(ids), "checkpoint": checkpoint, "software": software()}
    page = environment().get_template(f"{kind}.html")
    html = page.render(context, place=place, stamp=json.dumps(stamp), **stamp)
    return Draft(html, drawings)


def software() -> dict[str, str]:
    """The releases that decide a page's bytes."""
    drawing = {name: version(name) for name in ("altair", "vl-convert-python")}
    return {"avmledger": VERSION, **drawing}


@cache
def environment() -> jinja2.Environment:
    loader = jinja2.PackageLoader("avmledger", "templates/report")
    found = new_environment(loader, autoescape=True, extensions=["jinja2.ext.do"])
    found.filters.update(filters.FILTERS)
    found.globals.update(
        charts=charts,
        column=filters.Column,
        drawing=partial,
        first_screen=FirstScreen,
        group_checks=group_checks,
        stamp_name=STAMP_NAME,
        WIDE=svg.WIDE,
        NARROW=svg.NARROW,
    )
    return found
