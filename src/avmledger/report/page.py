"""Filling a template, and stamping the page with what it was made from."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

import jinja2
from markupsafe import Markup, escape

from avmledger import wording
from avmledger.report import formats, svg
from avmledger.version import VERSION

STAMP_NAME = "avmledger-page"
_LONGEST_UNBROKEN = 34


def render(template: str, kind: str, ids: Sequence[int], checkpoint: str, **context: Any) -> str:
    """A page whose template extends base.html.

    `verify --report` makes the page again from its `kind`, `ids` and `checkpoint`.
    """
    stamp = {"kind": kind, "ids": list(ids), "checkpoint": checkpoint, "software": software()}
    page = environment().get_template(template)
    return page.render(context, stamp_name=STAMP_NAME, stamp=json.dumps(stamp), **stamp)


def software() -> dict[str, str]:
    """The releases that decide a page's bytes."""
    drawing = {name: version(name) for name in ("altair", "vl-convert-python")}
    return {"avmledger": VERSION, **drawing}


@cache
def environment() -> jinja2.Environment:
    found = jinja2.Environment(
        loader=jinja2.PackageLoader("avmledger", "templates/report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    found.filters.update(
        amount=wording.amount,
        counted=wording.counted,
        listed=wording.listed,
        percent=wording.percent,
        promised=wording.promised,
        thousands=formats.count,
        moment=formats.moment,
        prose=_prose,
        svg=svg.svg,
    )
    found.globals.update(WIDE=svg.WIDE, NARROW=svg.NARROW)
    return found


def _prose(text: str) -> Markup:
    """Text with `commands` set as code."""
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        return escape(text)
    return Markup().join(_code(piece) if i % 2 else piece for i, piece in enumerate(pieces))


def _code(text: str) -> Markup:
    """An option must not wrap at its dashes, but a hash has to wrap on a phone."""
    style = "whole" if len(text) <= _LONGEST_UNBROKEN else "hash"
    return Markup('<code class="{}">{}</code>').format(style, text)
