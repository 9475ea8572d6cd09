"""What a caller says about a file: the roles of its columns and how to read it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from avmledger.options.files import FileOptions

# The ledger's format names these two in the plural.
_RECORDED_AS = {"feature": "features", "category": "categories"}


@dataclass(frozen=True, kw_only=True)
class ReadOptions(FileOptions):
    """The user's options, and what the job needs from the file besides."""

    # False for an audit of supplied figures, which has no features and keeps only named columns.
    fits_model: bool = True
    # Columns to keep as they are (groups, areas). They may be features as well.
    keep: tuple[str, ...] = ()
    # Columns to keep that must read as numbers or dates (valuations, bounds). Never features.
    numbers: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()

    @property
    def asked_for(self) -> tuple[str, ...]:
        """The features that the user named."""
        return (*self.feature, *self.include)

    @property
    def join_keys(self) -> list[str]:
        return [str(join.on) for join in self.joins] if self.join else [*filter(None, [self.on])]

    def as_recorded(self) -> dict[str, Any]:
        # A path would say more about the author's machine than about the data.
        values = asdict(self)
        if isinstance(self.join, tuple):
            values["join"] = [table | {"data": Path(table["data"]).name} for table in self.join]
        elif isinstance(self.join, str):
            values["join"] = Path(self.join).name
        return {_RECORDED_AS.get(name, name): value for name, value in values.items()}

    @classmethod
    def from_recorded(cls, recorded: Mapping[str, Any]) -> Self:
        names = {plural: name for name, plural in _RECORDED_AS.items()}
        values: dict[str, Any] = {
            names.get(name, name): tuple(value) if isinstance(value, list) else value
            for name, value in recorded.items()
        }
        return cls(**values)
