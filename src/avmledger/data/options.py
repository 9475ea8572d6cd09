"""What a caller says about a file: the roles of its columns and how to read it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Names match in any letter case. Fields are named after the command-line options."""

    target: str | None = None
    id: tuple[str, ...] = ()
    date: str | None = None

    # False for an audit of supplied figures, which has no features and keeps only named columns.
    fits_model: bool = True
    features: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()

    # Columns to keep as they are (groups, areas). They may be features as well.
    keep: tuple[str, ...] = ()
    # Columns to keep that must read as numbers or dates (valuations, bounds). Never features.
    numbers: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()

    derive: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    join: str | None = None
    on: str | None = None
    min_price: float | None = None
    sale_key: tuple[str, ...] = ()

    sheet: str | None = None
    columns: tuple[str, ...] = ()
    date_format: str | None = None
    decimal: str | None = None
    encoding: str | None = None

    @classmethod
    def from_json(cls, recorded: Mapping[str, Any]) -> Self:
        """JSON has lists where the fields have tuples."""
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in recorded.items()
        }
        return cls(**values)
