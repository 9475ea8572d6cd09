"""The `[[supplier]]` tables that have a file of their own: reading each, and its account."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from avmledger.data.options import ReadOptions
from avmledger.data.sales.usable import Sales
from avmledger.data.suppliers.ids import PropertyIndex
from avmledger.data.suppliers.matching import match_file
from avmledger.errors import InputError
from avmledger.ledger.reader import Row
from avmledger.options.run import RunOptions
from avmledger.workflows.run.supplied import Claims, Delivery, Stated, stated_figures


@contextmanager
def naming(supplier: str | None) -> Iterator[None]:
    """With several suppliers, a refusal must say whose figures it is about."""
    try:
        yield
    except InputError as error:
        if supplier is None:
            raise
        raise InputError(f"For the supplier '{supplier}': {error}") from None


def read_suppliers(sales: Sales, options: RunOptions) -> dict[str | None, Stated]:
    """The figures from each supplier's own file, by its name."""
    with_files = [supplier for supplier in options.suppliers if supplier.data is not None]
    if not with_files:
        return {}
    if sales.property_ids is None:
        raise InputError("A supplier's file is matched to the sales by `id`: name their column.")
    index, stated = PropertyIndex(sales.property_ids), {}
    for supplier in with_files:
        run = options.for_supplier(supplier)
        reading = ReadOptions.of(
            supplier,
            id=supplier.id or sales.options.id,
            numbers=run.figure_columns,
            dates=run.date_columns,
        )
        with naming(supplier.name):
            match = match_file(supplier.data, reading, sales, index)
            delivery = Delivery(
                match.file, match.source_rows, match.unused_rows, match.unused_reasons
            )
            stated[supplier.name] = stated_figures(match.beside_sales, run, delivery)
    return stated


def match_account(claims: Claims) -> list[Row]:
    """For a dry run, the rows that the view `supplier_matches` would have."""
    if (delivery := claims.delivery) is None:
        return []
    rows, is_valued = delivery.source_rows, ~np.isnan(claims.valuation)
    counts: dict[tuple[str, str], Any] = {
        ("sales", "valued"): is_valued.sum(),
        ("sales", "not valued"): (~is_valued & (rows >= 0)).sum(),
        ("sales", "not in the file"): (rows < 0).sum(),
        ("file", "matched"): len(np.unique(rows[rows >= 0])),
    } | {("file", why): n for why, n in Counter(delivery.unused_reasons.tolist()).most_common()}
    return [
        {"side": side, "outcome": outcome, "n_rows": int(n_rows)}
        for (side, outcome), n_rows in counts.items()
        if n_rows
    ]
