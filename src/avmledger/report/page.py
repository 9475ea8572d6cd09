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
from avmledger.report.evidence import stamp
from avmledger.report.evidence.seal import Sealer
from avmledger.report.groups import group_checks
from avmledger.report.links import served
from avmledger.report.ranking import FirstScreen
from avmledger.report.snapshot import Snapshot
from avmledger.templating import new_environment


@dataclass(frozen=True)
class Draft:
    """A page but for its seal, which can be recorded only once the ledger is free."""

    html: str

    def finished(self, seal: str | None = None) -> str:
        return stamp.completed(self.html, seal)

    def write(self, path: Path, sealer: Sealer) -> str | None:
        """Returns the seal, if it got one."""
        with replacing(path) as temporary:
            seal = sealer.seal(stamp.digest(self.html), "page")
            temporary.write_bytes(self.finished(seal).encode())
        return seal


def draft(kind: str, ids: Sequence[int], snapshot: Snapshot, **context: Any) -> Draft:
    """The page `kind`.html. `verify --report` makes it again from its stamp."""
    made = snapshot.stamp or stamp.Stamp(
        kind, list(ids), snapshot.checkpoint, stamp.software(), snapshot.file_name
    )
    page = environment().get_template(f"{kind}.html")
    stamped = {**vars(made), "stamp": json.dumps(vars(made))}
    return Draft(stamp.with_plain_ends(page.render(context, command=snapshot.command, **stamped)))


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
    )
    return found
