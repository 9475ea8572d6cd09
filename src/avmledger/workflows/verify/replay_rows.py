"""Whether recorded rows are the ones that a refit gives."""

import numpy as np

from avmledger.arrays import Floats
from avmledger.audit.drift import TOLERANCE
from avmledger.ledger.reader import Reader
from avmledger.workflows.run.rows import ORDERS
from avmledger.workflows.run.split_rows import Columns, Tables

# A price within the tolerance of its bound can fall either way. The SQL checks cover this one.
_NOT_COMPARED = ("covered",)


def first_difference(reader: Reader, run_id: int, tables: Tables) -> tuple[str, str] | None:
    """The first table whose recorded rows are not these refitted ones, and how they differ."""
    split_nos = tables["stored_splits"]["split_no"].tolist()
    for table, refitted in tables.items():
        order = ", ".join(ORDERS.get(table, ()))
        stored = reader.select_arrays(table, order, refitted, run_id=run_id, split_no=split_nos)
        if difference := _difference(stored, refitted):
            return table, difference
    return None


def _difference(stored: dict[str, np.ndarray], refitted: Columns) -> str | None:
    n_stored, n_refitted = len(stored["split_no"]), len(refitted["split_no"])
    if n_stored != n_refitted:
        first = refitted["split_no"][0]
        return (
            f"from split {first} on: {n_stored:,} rows are recorded, a refit gives {n_refitted:,}"
        )
    if (mismatch := first_mismatch(stored, refitted)) is None:
        return None
    row, text = mismatch
    sale = f", sale {refitted['sale_no'][row]}" if "sale_no" in refitted else ""
    return f"split {refitted['split_no'][row]}{sale}: {text}"


def as_floats(stored: np.ndarray) -> Floats:
    """A recorded column, with NaN for null."""
    return np.asarray(np.ma.filled(np.ma.asarray(stored).astype(np.float64), np.nan))


def first_mismatch(stored: dict[str, np.ndarray], refitted: Columns) -> tuple[int, str] | None:
    for name, expected in refitted.items():
        if name in _NOT_COMPARED:
            continue
        if expected.dtype.kind == "M":
            found = np.asarray(stored[name]).astype(expected.dtype)
            differs = found != expected
        elif expected.dtype == object:
            found = np.array(np.ma.asarray(stored[name]).tolist(), dtype=object)
            differs = found != expected
        else:
            found = as_floats(stored[name])
            finite = np.abs(found[np.isfinite(found)])
            is_exact = expected.dtype.kind != "f" or len(finite) == 0
            margin = 0 if is_exact else TOLERANCE * finite.mean() + 1e-12
            differs = ~np.isclose(found, expected, rtol=0, atol=margin, equal_nan=True)
        if differs.any():
            row = int(differs.argmax())
            return row, f"{name} is recorded as {found[row]}, but a refit gives {expected[row]}"
    return None
