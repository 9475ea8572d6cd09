"""How to read a file of sales or properties."""

from dataclasses import dataclass
from typing import Annotated

from avmledger.errors import InputError
from avmledger.options.base import Help, Options, Panel
from avmledger.options.kinds import (
    File,
    Headings,
    NameOrNumber,
    Number,
    PathLike,
    Tables,
    Text,
    Texts,
    tables_of,
)

ROLES, FEATURES, ROWS, FORM = Panel.ROLES, Panel.FEATURES, Panel.ROWS, Panel.FORM


@dataclass(frozen=True, kw_only=True)
class FormOptions(Options):
    """How to get from a file's bytes to its cells."""

    sheet: Annotated[NameOrNumber, Help("NAME", "The workbook's sheet.", FORM)] = None
    columns: Annotated[Headings, Help("A,B,C", "Names, for a file with no header.", FORM)] = ()
    encoding: Annotated[Text, Help("NAME", "The text encoding, such as cp1252.", FORM)] = None


@dataclass(frozen=True, kw_only=True)
class JoinOptions(FormOptions):
    """One `[[join]]` table."""

    data: Annotated[File, Help("FILE", "Attributes of areas.")] = None
    on: Annotated[Text, Help("COL", "The column that it shares with the sales.")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.data and self.on):
            raise InputError("Each [[join]] needs `data`, its file, and `on`, the column to match.")


Joins = Annotated[PathLike | Tables | None, tables_of(JoinOptions, or_file=True)]


@dataclass(frozen=True, kw_only=True)
class RowOptions(FormOptions):
    date_format: Annotated[Text, Help("FORMAT", "Such as %d/%m/%Y.", FORM)] = None
    decimal: Annotated[Text, Help("MARK", "The decimal mark: . or ,", FORM)] = None

    id: Annotated[Texts, Help("COL", "The property's id, or a part of it.", ROLES)] = ()

    derive: Annotated[Texts, Help("NAME=SQL", "Add a column.", ROWS)] = ()
    where: Annotated[Texts, Help("SQL", "Keep only the rows that meet this.", ROWS)] = ()


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(RowOptions):
    """For any file, with prices or without."""

    join: Annotated[Joins, Help("FILE", "Attributes of areas, to group by.", ROWS)] = None
    on: Annotated[Text, Help("COL", "The column that --join matches on.", ROWS)] = None

    @property
    def joins(self) -> list[JoinOptions]:
        """The `[[join]]` tables, or the one that --join and --on make."""
        if isinstance(self.join, tuple) and self.join:
            if self.on:
                raise InputError("Each [[join]] has its own `on`, so give no other.")
            return [JoinOptions.given(table) for table in self.join]
        if bool(self.join) != bool(self.on):
            raise InputError("--join FILE and --on COLUMN go together.")
        return [JoinOptions.given({"data": self.join, "on": self.on})] if self.join else []


@dataclass(frozen=True, kw_only=True)
class _Target(Options):
    target: Annotated[Text, Help("COL", "The sale price.", ROLES)] = None


@dataclass(frozen=True, kw_only=True)
class SalesOptions(ReadingOptions, _Target):
    date: Annotated[Text, Help("COL", "The date of sale.", ROLES)] = None
    min_price: Annotated[
        Number, Help("N", "Exclude lower prices. By default, the median / 1000.", ROWS)
    ] = None
    sale_key: Annotated[Texts, Help("COL", "The deed, to find multi-parcel sales.", ROWS)] = ()


@dataclass(frozen=True, kw_only=True)
class FileOptions(SalesOptions):
    """For the sales that a dataset is made of."""

    feature: Annotated[
        Texts, Help("COL", "Use only such features, not every usable column.", FEATURES)
    ] = ()
    include: Annotated[
        Texts, Help("COL", "Use and store this column too, though it would be left out.", FEATURES)
    ] = ()
    ignore: Annotated[Texts, Help("COL", "Never use this column.", FEATURES)] = ()
    category: Annotated[Texts, Help("COL", "Read this column as a category.", FEATURES)] = ()
