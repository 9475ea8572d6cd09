"""How a run's way of reading its sales carries over to a later file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from avmledger.data.formats.sources import open_source
from avmledger.data.formats.table import folded, is_mentioned, spellings
from avmledger.data.options import ReadOptions
from avmledger.data.sales import roles
from avmledger.options.files import ReadingOptions


@dataclass(frozen=True)
class RunDefaults:
    """The user's options come first, and the run's fill in the rest."""

    source: Any
    given: ReadingOptions
    recorded: ReadOptions
    column_names: tuple[str, ...]  # All those of the run's file, with the derived and joined.

    @cached_property
    def base(self) -> ReadOptions:
        """The sheet, headings and encoding belong to one file, so they are not passed on."""
        given, recorded = self.given, self.recorded
        return ReadOptions.of(
            given,
            date=None,
            fits_model=False,
            id=given.id or recorded.id,
            on=given.on or (recorded.on if isinstance(given.join, str) else None),
            date_format=given.date_format or recorded.date_format,
            decimal=given.decimal or recorded.decimal,
        )

    @cached_property
    def formulas(self) -> dict[str, str]:
        """The run's derived columns, by name."""
        return _formulas(self.recorded.derive)

    def inputs(self, sql: str) -> set[str]:
        """Every column of the run that the expression uses, directly or through a derived one."""
        found = {name for name in self.column_names if is_mentioned(name, sql)}
        for name in reversed(self.formulas):  # A formula can use only those before it.
            if name in found:
                formula = self.formulas[name]
                found |= {other for other in self.column_names if is_mentioned(other, formula)}
        return found

    def is_given(self, name: str) -> bool:
        """Whether the file has this column of the run, or the user's options add it."""
        return not spellings(name).isdisjoint(self._given_names)

    def can_make(self, name: str, held: Iterable[str] = ()) -> bool:
        if name in held or self.is_given(name):
            return True
        if name not in self.formulas:
            return False
        used = (other for other in self.column_names if is_mentioned(other, self.formulas[name]))
        return all(self.can_make(other, held) for other in used if other != name)

    def conditions(self, barred: Iterable[str | None]) -> tuple[tuple[str, ...], list[str]]:
        """The --where conditions to apply, and those of the run that cannot be."""
        if self.given.where:
            return tuple(self.given.where), []
        kept = tuple(
            sql
            for sql in self.recorded.where
            if self.inputs(sql).isdisjoint(barred)
            and all(self.can_make(n) for n in self.column_names if is_mentioned(n, sql))
        )
        return kept, [sql for sql in self.recorded.where if sql not in kept]

    def with_derived(self, options: ReadOptions, rewritten: Mapping[str, str]) -> ReadOptions:
        """Add the run's derived columns that the file lacks. Unused ones are never evaluated."""
        inherited = [
            f"{name}={rewritten.get(name, sql)}"
            for name, sql in self.formulas.items()
            if not self.is_given(name)
        ]
        return replace(options, derive=(*self.given.derive, *inherited))

    @cached_property
    def _given_names(self) -> set[str]:
        # The file is opened twice, but only for a run that has such a question to ask.
        options = roles.checked(self.base)
        names = [*open_source(self.source, options).table.names, *_formulas(self.given.derive)]
        for join in options.joins:
            areas = ReadOptions.of(join, target=join.on)
            names += open_source(join.data, areas).table.names
        return set(map(folded, names))


def _formulas(definitions: Iterable[str]) -> dict[str, str]:
    parts = (definition.partition("=") for definition in definitions)
    return {name.strip().strip('"'): sql for name, _, sql in parts}
