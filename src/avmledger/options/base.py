"""How an option is declared, and the checks that follow from its declaration."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from enum import Enum
from typing import Annotated, Any, Self

from avmledger.errors import InputError
from avmledger.options.kinds import File, Flag, Kind
from avmledger.wording import nearest


class Panel(Enum):
    """The headings of a command's help, in their order."""

    GENERAL = "Options"
    ROLES = "Columns"
    AUDIT = "The audit"
    SUPPLIED = "Supplied figures"
    ROLL = "Assessment rolls"
    MODEL = "Model and method"
    FEATURES = "Features"
    ROWS = "Rows and added columns"
    FORM = "The file's form"
    MACHINE = "Machine"


_PANELS = list(Panel)


@dataclass(frozen=True)
class Help:
    """How an option shows on the command line. A flag has no `metavar`."""

    metavar: str
    text: str
    panel: Panel = Panel.GENERAL
    choices: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()  # By default, the field's name with dashes.
    is_argument: bool = False
    is_hidden: bool = False
    is_typed: bool = True  # False for what only a plan or a program can give.


@dataclass(frozen=True)
class Declared:
    name: str
    kind: Kind
    help: Help
    default: Any

    @property
    def flags(self) -> tuple[str, ...]:
        return self.help.flags or (f"--{self.name.replace('_', '-')}",)

    def checked(self, given: Any) -> Any:
        if given is None:
            return self.default
        try:
            value = self.kind.convert(given)
        except InputError:  # From within a table.
            raise
        except TypeError, ValueError, OverflowError:
            shown = self.help.metavar if self.help.is_argument else self.flags[-1]
            if not self.help.is_typed:
                raise InputError(f"`{self.name}` takes {self.kind.wanted}.") from None
            raise InputError(f"{shown} takes {self.kind.wanted}, not {given!r}.") from None
        choices = self.help.choices
        for choice in (value if self.kind.is_repeatable else [value]) if choices else ():
            if choice not in choices:
                noun = self.name.replace("_", " ").replace("fsd", "FSD")
                raise InputError(f"There is no {noun} '{choice}': {nearest(choice, choices)}")
        return value


@dataclass(frozen=True, kw_only=True)
class Options:
    """A field annotated with a kind and a `Help` is an option. None stands for its default."""

    def __post_init__(self) -> None:
        for name, option in declared(type(self)).items():
            object.__setattr__(self, name, option.checked(getattr(self, name)))

    @classmethod
    def given(cls, keywords: Mapping[str, Any]) -> Self:
        for name in keywords.keys() - declared(cls).keys():
            raise InputError(f"There is no option '{name}': {nearest(name, declared(cls))}")
        return cls(**keywords)

    @classmethod
    def of(cls, other: Options, **more: Any) -> Self:
        """Those of the other's options that this class has too."""
        shared = declared(cls).keys() & declared(type(other)).keys()
        return cls(**{name: getattr(other, name) for name in shared} | more)

    def changed(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        values = ((option, getattr(self, name)) for name, option in declared(type(self)).items())
        return {
            option.name: value
            for option, value in values
            if not (isinstance(value, type(option.default)) and value == option.default)
        }

    def input_files(self) -> list[str]:
        """The files that these options name to be read, in their tables too."""
        files = []
        for name, value in self.changed().items():
            kind = declared(type(self))[name].kind
            if kind.table and isinstance(value, tuple):
                files += [file for table in value for file in kind.table(**table).input_files()]
            elif kind.is_path and not kind.is_output and isinstance(value, str):
                files.append(value)
        return files

    def words(self) -> list[str]:
        """The same options on a command line."""
        words = []
        for name, value in self.changed().items():
            option = declared(type(self))[name]
            if option.kind.table and isinstance(value, tuple):
                continue  # Only a plan can hold tables.
            flag = [] if option.help.is_argument else [option.flags[-1]]
            if isinstance(value, tuple) and not option.kind.is_repeatable:
                value = ",".join(value)
            for each in value if option.kind.is_repeatable else [value]:
                words += flag if each is True else [*flag, str(each)]
        return words


def declared(options: type[Options]) -> dict[str, Declared]:
    """Arguments first, and then panel by panel."""
    found = [
        Declared(field.name, kind, about, field.default)
        for field in fields(options)
        if hasattr(field.type, "__metadata__")
        for kind, about in [field.type.__metadata__]
    ]
    found.sort(key=lambda option: (not option.help.is_argument, _PANELS.index(option.help.panel)))
    return {option.name: option for option in found}


@dataclass(frozen=True, kw_only=True)
class LedgerOption(Options):
    ledger: Annotated[
        File, Help("PATH", "The ledger. By default, $AVMLEDGER_LEDGER or avmledger.duckdb.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class ForceOption(Options):
    force: Annotated[Flag, Help("", "Replace a file that is not an earlier output.")] = False
