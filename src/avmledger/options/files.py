"""How to read a file of sales or properties."""

from dataclasses import dataclass
from typing import Annotated

from avmledger.options.base import Help, Options, Panel
from avmledger.options.kinds import File, Headings, NameOrNumber, Number, Text, Texts

ROLES, FEATURES, ROWS, FORM = Panel.ROLES, Panel.FEATURES, Panel.ROWS, Panel.FORM


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(Options):
    """For any file, with prices or without."""

    id: Annotated[Texts, Help("COL", "The property's id, or a part of it.", ROLES)] = ()

    derive: Annotated[Texts, Help("NAME=SQL", "Add a column.", ROWS)] = ()
    where: Annotated[Texts, Help("SQL", "Keep only the rows that meet this.", ROWS)] = ()
    join: Annotated[File, Help("FILE", "Attributes of areas, to group by.", ROWS)] = None
    on: Annotated[Text, Help("COL", "The column that --join matches on.", ROWS)] = None

    sheet: Annotated[NameOrNumber, Help("NAME", "The workbook's sheet.", FORM)] = None
    columns: Annotated[Headings, Help("A,B,C", "Names, for a file with no header.", FORM)] = ()
    date_format: Annotated[Text, Help("FORMAT", "Such as %d/%m/%Y.", FORM)] = None
    decimal: Annotated[Text, Help("MARK", "The decimal mark: . or ,", FORM)] = None
    encoding: Annotated[Text, Help("NAME", "The text encoding, such as cp1252.", FORM)] = None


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
