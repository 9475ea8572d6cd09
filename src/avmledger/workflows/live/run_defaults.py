"""How a run's way of reading its sales carries over to a later file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from avmledger.data.formats.sources import open_source
from avmledger.data.formats.table import folded, is_mentioned, spellings
from avmledger.data.options import ReadOptions
from avmledger.data.sales import roles
from avmledger.data.sales.conditions import formulas_of, made_of
from avmledger.errors import InputError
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
        return self._read_like(self.recorded)

    def _read_like(self, earlier: ReadOptions) -> ReadOptions:
        given = self.given
        return ReadOptions.of(
            given,
            date=None,
            fits_model=False,
            id=given.id or earlier.id,
            on=given.on or (self.recorded.on if isinstance(given.join, str) else None),
            date_format=given.date_format or earlier.date_format,
            decimal=given.decimal or earlier.decimal,
        )

    @cached_property
    def formulas(self) -> dict[str, str]:
        """The run's derived columns, by name."""
        return formulas_of(self.recorded.derive)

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
        return replace(options, derive=(*self.base.derive, *inherited))

    def explained(self, error: InputError) -> InputError:
        """A refusal of the file, with what the user needs to know of the run's part in it."""
        return error

    @cached_property
    def _given_names(self) -> set[str]:
        return self._names_with(self.base)

    def _names_with(self, options: ReadOptions) -> set[str]:
        # The file is opened twice, but only for a run that has such a question to ask.
        options = roles.checked(options)
        names = [*open_source(self.source, options).table.names, *formulas_of(options.derive)]
        for join in options.joins:
            areas = ReadOptions.of(join, target=join.on)
            names += open_source(join.data, areas).table.names
        return set(map(folded, names))


@dataclass(frozen=True)
class SupplierDefaults(RunDefaults):
    """For a supplier that sent a file of its own. The sales then say only how to make groups."""

    supplier: ReadOptions

    @cached_property
    def base(self) -> ReadOptions:
        form, formulas = self._read_like(self.supplier), formulas_of(self.supplier.derive)
        derive = [f"{name}={sql}" for name, sql in formulas.items() if not self._has(name)]
        ids = self.recorded.id if self._is_as_sales else form.id
        return replace(form, id=ids, derive=(*form.derive, *derive))

    def conditions(self, barred: Iterable[str | None]) -> tuple[tuple[str, ...], list[str]]:
        """None of the supplier's is skipped, since it may be all that tells a value from a rent."""
        if self.given.where:
            return super().conditions(barred)
        # In the supplier's file, a heading of the sales may mean something else.
        kept = super().conditions(barred)[0] if self._is_as_sales else ()
        where = tuple(dict.fromkeys((*self.supplier.where, *kept)))
        return where, [sql for sql in self.recorded.where if sql not in where]

    def explained(self, error: InputError) -> InputError:
        formulas = (f"{name}={sql}" for name, sql in formulas_of(self.supplier.derive).items())
        if not any(sql in str(error) for sql in (*self.supplier.where, *formulas)):
            return error
        return InputError(
            f"{error} That is how the run read this supplier's file. If this one differs, give "
            "your own --derive or --where: --where true keeps every row."
        )

    @cached_property
    def _is_as_sales(self) -> bool:
        """Whether the file names its properties as the sales do, and not as the supplier did."""
        if self.given.id or self.supplier.id == self.recorded.id:
            return False
        made = set(map(folded, made_of(self._file_names, self.supplier.derive)))
        if all(made & spellings(name) for name in self.supplier.id):
            return False
        return all(self._has(name) or name in self.formulas for name in self.recorded.id)

    def _has(self, name: str) -> bool:
        return not spellings(name).isdisjoint(self._file_names)

    @cached_property
    def _given_names(self) -> set[str]:
        return self._file_names | set(map(folded, formulas_of(self.supplier.derive)))

    @cached_property
    def _file_names(self) -> set[str]:
        # The named columns are how the header and the sheet are found.
        named = (*self.recorded.id, *self.supplier.numbers)
        return self._names_with(replace(self._read_like(self.supplier), keep=named))
