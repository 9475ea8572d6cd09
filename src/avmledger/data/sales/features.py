"""Which columns describe a property, and which name it, its owner or a code."""

import re

import numpy as np

from avmledger.arrays import Floats
from avmledger.data.cells import sample
from avmledger.data.sales.usable import Column

MOST_CATEGORIES = 1_000  # In a feature that the user did not name.
_LONGEST_MEAN_LABEL = 60
_PROBE_ROWS = 2_000

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_PERSONAL = re.compile(
    r"(owner|buyer|seller|grantor|grantee|purchaser|borrower|taxpayer|tenant|agent|broker|"
    r"appraiser|notary|mortgagor|mortgagee|vendee|vendor|party|officer|contact|own|resident|"
    r"occupant|applicant|customer|client|käufer|verkäufer|eigentümer)s?(name)?|(first|last|full|sur)name|"
    r"\w*(address|addr|adresse)|indirizzo|direcci[oó]n|situs|paon|saon|(tele)?phone|e?mail|ssn|"
    r"姓名|\w*(地址|住所|門牌)\w*"
)
# Cells that name a person whatever their column is called: an e-mail address, `SURNAME, GIVEN`,
# or a common given name and more.
_PERSON = re.compile(
    r"\S+@\S+\.\w+|[^\s,]{2,}, [^\W\d]{3,}( \w\.?)?|"
    r"(mrs?|ms|james|john|robert|michael|william|david|richard|joseph|thomas|daniel|paul|mark|"
    r"peter|mary|patricia|jennifer|linda|elizabeth|barbara|susan|sarah|karen|lisa|jane|anna|"
    r"maria|jose|juan|carlos)\.? \S.*",
    re.IGNORECASE,
)
_FREE_TEXT = frozenset(
    {"note", "notes", "comment", "comments", "remark", "remarks", "url", "legal"}
)
_NAMING = frozenset({"name", "street", "strasse", "straße"})
_AREAS = frozenset(
    {"zip", "zipcode", "postcode", "postal", "postalcode", "plz", "tract", "fips", "geoid", "ward"}
    | {"district", "neighborhood", "neighbourhood", "nbhd", "borough", "township", "town", "city"}
    | {"county", "region", "municipality", "suburb", "zone", "subdivision", "precinct", "state"}
)
_CODES = frozenset({"code", "cd", "class", "subclass", "type", "zoning", "id"})
_QUANTITIES = frozenset(
    {"distance", "dist", "to", "per", "in", "of", "from", "median", "mean", "avg"}
)
_IDS = frozenset(
    {"id", "pid", "pin", "apn", "parid", "parcel", "parcelid", "objectid", "uuid", "guid", "key"}
    | {"ref", "reference", "folio", "account", "deed", "instrument", "document", "book", "page"}
    | {"no", "nr", "num", "number", "order", "index", "row", "rownames", "unnamed", "column"}
)
_ADDRESS_PARTS = frozenset({"house", "street", "unit", "apt", "apartment", "flat", "door"})
_FLAGS = frozenset({"y", "n", "yes", "no", "true", "false", "t", "f"})


def words(name: str) -> list[str]:
    """`SalePrice`, `sale_price` and `SALE PRICE` as the same two words."""
    return [word.casefold() for word in _WORD.findall(name)] or [""]


def is_code(column: Column) -> bool:
    """Whether a column of numbers, such as postcodes, has no order or size."""
    parts = words(column.name)
    is_place = parts[-1] in _AREAS or (parts[-1] in _IDS and not _AREAS.isdisjoint(parts))
    if column.kind != "number" or _QUANTITIES.intersection(parts):
        return False
    if "tract" in parts and is_place:  # Census tracts are written like 4012.01.
        return True
    return (is_place or parts[-1] in _CODES) and _is_whole(column.values)


def is_named_like_an_id(name: str) -> bool:
    return words(name)[-1] in _IDS


def why_not_a_feature(column: Column) -> str | None:
    """The reason to leave out a column that the user did not name, if there is one."""
    if column.kind == "category":
        return _why_not_a_category(column)
    probe = column.values[:_PROBE_ROWS]
    if not _varies(probe) and not _varies(column.values):
        return "empty" if np.isnan(column.values).all() else "the same in every row"
    if column.kind == "date":
        return "personal" if {"birth", "dob"}.intersection(words(column.name)) else None
    parts = words(column.name)
    is_house_number = parts[-1] in _IDS and not _ADDRESS_PARTS.isdisjoint(parts)
    if is_house_number or (
        _PERSONAL.fullmatch(parts[-1]) and len(np.unique_values(probe[~np.isnan(probe)])) > 2
    ):
        return "a name or address"
    return "an id" if is_id(column) else None


def _why_not_a_category(column: Column) -> str | None:
    n_labels, n_filled = len(column.labels), int(np.count_nonzero(column.values >= 0))
    if not n_labels:
        return "empty"
    if n_labels == 1 and n_filled == len(column.values):
        return "the same in every row"
    if n_labels <= 3 and {label.casefold() for label in column.labels} <= _FLAGS:
        return None
    parts = words(column.name)
    is_naming = _NAMING.intersection(parts) and not (_AREAS | _CODES).intersection(parts)
    # Two kinds of street are its paving, not its name.
    if any(map(_PERSONAL.fullmatch, parts)) or (is_naming and (n_labels > 2 or "name" in parts)):
        return "a name or address"
    n_persons = sum(_PERSON.fullmatch(label) is not None for label in sample(column.labels))
    if _AREAS.isdisjoint(parts) and 4 * n_persons > len(sample(column.labels)) > 4:
        return "a name or address"
    if _FREE_TEXT.intersection(parts) or sum(map(len, column.labels)) > (
        _LONGEST_MEAN_LABEL * n_labels
    ):
        return "free text"
    if 2 * n_labels > max(n_filled, 4):
        return "an id or free text: most values occur once"
    return f"more than {MOST_CATEGORIES:,} categories" if n_labels > MOST_CATEGORIES else None


def _varies(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    return bool((known != known[:1]).any())


def _is_whole(values: Floats) -> bool:
    return not (np.abs(values - values.round()) > 0).any()


def is_id(column: Column) -> bool:
    """Whether a column of numbers counts the rows or tells them apart."""
    probe = column.values[:_PROBE_ROWS]
    values = probe[~np.isnan(probe)]
    if not len(values) or not _is_whole(values):
        return False
    n_distinct = len(set(values.tolist()))
    if is_named_like_an_id(column.name):  # But a room number that repeats is a count of rooms.
        return 2 * n_distinct > len(values) and (n_distinct > 12 or n_distinct == len(values))
    if len(values) < 20:
        return False
    counts_rows = values[0] <= 1 and (np.diff(values) > 0).all() and values[-1] < 2 * len(values)
    lowest, highest = int(values.min()), int(values.max())
    is_long_serial = lowest >= 10**8 and len(str(lowest)) == len(str(highest))
    return bool(counts_rows or (is_long_serial and n_distinct > 0.9 * len(values)))
