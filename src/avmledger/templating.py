"""Plain text from templates: the phrases that terminal and report share, and whole screens.

In a text template, indentation means nothing and a backslash joins the next line on. A list prints
as one row of a table. Every other value is made printable, so users' text cannot forge a line.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby
from typing import Any

import jinja2

from avmledger import wording
from avmledger.outputs import cache_folder
from avmledger.version import VERSION

INDENT = "  "
_LAYOUT = re.compile(r"\\\n *|^ +", re.MULTILINE)


class _TextLoader(jinja2.PackageLoader):
    def get_source(self, environment: jinja2.Environment, template: str) -> Any:
        source, *rest = super().get_source(environment, template)
        return _LAYOUT.sub("", source), *rest


class Phrases:
    """A template's macros as functions, or a folder of templates: `phrases.runs.title(run)`.

    A phrase is one line of plain text however it is laid out, so a page escapes it like any other.
    """

    def __init__(self, path: str) -> None:
        self._path = path

    def __getitem__(self, name: str) -> Any:
        if "/" not in self._path:
            return Phrases(f"{self._path}/{name}")
        found = getattr(text_environment().get_template(f"{self._path}.j2").module, name)
        if not callable(found):
            return found
        return lambda *args, **keywords: re.sub("\n+", " ", found(*args, **keywords)).strip()

    def all_remarks(self, subject: Any) -> list[str]:
        """Those of the macros listed in the template's `remarks` that have something to say."""
        return [text for name in self["remarks"] if (text := self[name](subject))]

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_", "jinja_")):
            raise AttributeError(name)
        return self[name]


phrases, topics = Phrases("phrases"), Phrases("topics")


def new_environment(loader: jinja2.BaseLoader, **settings: Any) -> jinja2.Environment:
    """With the formats of `wording` as filters, and the shared phrases."""
    environment = jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=_compiled_templates(),
        **settings,
    )
    environment.filters.update({form.__name__: form for form in wording.FORMATS})
    environment.globals.update(phrases=phrases, topics=topics, NOTHING=wording.NOTHING)
    return environment


@cache
def text_environment() -> jinja2.Environment:
    return new_environment(_TextLoader("avmledger"), finalize=_as_text)


def screen(template: str, /, **context: Any) -> Iterator[tuple[bool, list[str]]]:
    """The lines of a template in terminal/, in stretches that are, or are not, rows of a table."""
    found = text_environment().get_template(f"terminal/{template}.j2")
    lines = found.render(context, INDENT=INDENT).removesuffix("\n").split("\n")
    return ((is_table, [*same]) for is_table, same in groupby(lines, lambda line: "\t" in line))


def _compiled_templates() -> jinja2.BytecodeCache | None:
    """Compiling takes a fifth of a small audit's time. A changed template is compiled again."""
    folder = cache_folder() / "templates" / f"{VERSION}-{jinja2.__version__}"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return jinja2.FileSystemBytecodeCache(str(folder)) if os.access(folder, os.W_OK) else None


def _as_text(value: Any) -> str:
    cells = value if isinstance(value, list) else [value]
    return "\t".join(wording.printable(str(cell)) for cell in cells)
