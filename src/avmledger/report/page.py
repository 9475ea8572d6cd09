"""Filling a page's template, and stamping it with what it was made from."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2

from avmledger.outputs import replacing
from avmledger.report import charts, filters
from avmledger.report.groups import group_checks
from avmledger.report.links import served
from avmledger.report.ranking import FirstScreen
from avmledger.templating import new_environment
from avmledger.version import VERSION

STAMP_NAME = "avmledger-page"


@dataclass(frozen=True)
class Draft:
    html: str

    def finished(self) -> str:
        return self.html

    def write(self, path: Path) -> None:
        html = self.finished()
        with replacing(path) as temporary:
            temporary.write_bytes(html.encode())


def draft(kind: str, ids: Sequence[int], checkpoint: str, **context: Any) -> Draft:
    """The page `kind`.html. `verify --report` makes it again from the first three arguments."""
    stamp = {"kind": kind, "ids": list(ids), "checkpoint": checkpoint, "software": software()}
    page = environment().get_template(f"{kind}.html")
    html = page.render(context, stamp=json.dumps(stamp), **stamp)
    return Draft(html)


def software() -> dict[str, str]:
    """The releases that decide a page's bytes."""
    return {"avmledger": VERSION}


@cache
def environment() -> jinja2.Environment:
    folders = ("templates/report", "templates")  # The second, for those of browse/.
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader("avmledger", name) for name in folders])
    found = new_environment(loader, autoescape=True, extensions=["jinja2.ext.do"])
    found.filters.update(filters.FILTERS)
    found.tests["with_a_command"] = lambda text: "`" in text
    found.globals.update(
        charts=charts,
        column=filters.Column,
        drawing=partial,
        first_screen=FirstScreen,
        group_checks=group_checks,
        served=served.get,
        stamp_name=STAMP_NAME,
    )
    return found
