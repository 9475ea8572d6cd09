"""`cascade`: rank the suppliers in each cell, seal the table, and write it out."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from avmledger.errors import InputError
from avmledger.ledger.digest import canonical_json, json_digest
from avmledger.ledger.part import Part, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.options.choosing import CascadeOptions
from avmledger.options.values import parse_edges, parse_group
from avmledger.spreadsheets import SPREADSHEET, Sheet, write_sheets
from avmledger.templating import phrases
from avmledger.wording import listed
from avmledger.workflows.cascade.rows import FALLBACK, cascade_rows
from avmledger.workflows.output import check_writable

MOST_SUPPLIERS = 30


def cascade(options: CascadeOptions, ledger: LedgerFile) -> Row:
    if options.output:
        check_writable(ledger, Path(options.output), SPREADSHEET, options)
    edges = _tier_edges(options)
    with ledger.read() as reader:
        suppliers = _suppliers(reader, options.runs)
        ranked = [each["run_id"] for each in suppliers if not each["left_out"]]
        specs, parts = cascade_rows(reader, ranked, list(dict.fromkeys(options.by)), edges)
    record = {"areas": canonical_json(specs), "tiers": canonical_json(edges)}
    fingerprint = json_digest([record, suppliers])
    parts += [
        Part.of_rows("stored_cascades", [record | {"fingerprint": fingerprint}]),
        Part.of_rows("stored_cascade_suppliers", suppliers),
    ]
    with ledger.write() as writer:
        known = writer.ids_by_fingerprint("cascade").get(fingerprint)
        cascade_id = known or writer.next_id("stored_cascades", "cascade_id")
        if not known:
            writer.append("cascade", stamp(parts, cascade_id=cascade_id))
    with ledger.read() as reader:
        summary = _summary(reader, cascade_id) | {"is_new": not known}
    if options.output:
        write_sheets(Path(options.output), _sheets(summary))
    return summary


def _tier_edges(options: CascadeOptions) -> list[float]:
    assert isinstance(options.tiers, tuple)
    if not options.tiers:
        return []
    edges = parse_edges(",".join(options.tiers))
    if edges is None or edges[0] <= 0:
        raise InputError(
            "--tiers takes positive numbers between commas, with no thousands marks, as in "
            f"250000,500000, not '{','.join(options.tiers)}'."
        )
    return edges


def _suppliers(reader: Reader, wanted: Sequence[int]) -> list[Row]:
    runs = reader.select(Row, "runs", "run_id", run_id=reader.run_ids(wanted))
    settings = {run["run_id"]: json.loads(run["settings"]) for run in runs}
    if not wanted:
        runs = [run for run in runs if not settings[run["run_id"]].get("cascade")]
    names = {run["run_id"]: run["name"] for run in runs}
    for run_id in names:
        if not settings[run_id]["valuation"] or settings[run_id].get("cascade"):
            raise InputError(f"A cascade ranks suppliers, and run {run_id} is not a supplier's.")
    _check_together(reader, names, {run["dataset_id"] for run in runs})
    listing = [run_id for run_id in names if settings[run_id].get("list_price")]
    found = reader.fetch(Row, "cascade/unblind", run_ids=list(names), with_list_prices=listing)
    reasons = {row["run_id"]: row["reason"] for row in found}
    suppliers = [{"run_id": i, "name": names[i], "left_out": reasons.get(i)} for i in names]
    if len(names) - len(reasons) < 2:
        left_out = phrases.cascade.left_out({"suppliers": suppliers})
        raise InputError(f"Fewer than two suppliers can be ranked. {left_out}")
    return suppliers


def _check_together(reader: Reader, names: dict[int, str], dataset_ids: set[int]) -> None:
    if not 2 <= len(names) <= MOST_SUPPLIERS:
        raise InputError(
            f"A cascade takes the runs of 2 to {MOST_SUPPLIERS} suppliers, as in "
            f"`avmledger cascade 1 2 3`, not {len(names)}."
        )
    if len(dataset_ids) > 1 and reader.fetch(Row, "cascade/other_sales", dataset_ids=dataset_ids):
        raise InputError(
            f"Runs {listed(map(str, names))} are not on the same sales: audit the suppliers "
            "together, with a [[supplier]] table for each in one plan."
        )
    [(name, count)] = Counter(map(str.casefold, names.values())).most_common(1)
    if count > 1:
        twins = [str(run_id) for run_id in names if names[run_id].casefold() == name]
        raise InputError(
            f"Runs {listed(twins)} are all called '{name}': give each supplier once, by a --name "
            "of its own."
        )


def _summary(reader: Reader, cascade_id: int) -> Row:
    key = {"cascade_id": cascade_id}
    [sealed] = reader.select(Row, "cascades", **key)
    [gain] = reader.select(Row, "cascade_gains", **key)
    return {
        **sealed,
        "areas": json.loads(sealed["areas"]),
        "tiers": json.loads(sealed["tiers"]),
        "gain": gain,
        "suppliers": reader.select(Row, "cascade_suppliers", "run_id", **key),
        "ranks": reader.select(Row, "cascade_ranks", "cell_no = 0, cell_no, position", **key),
    }


def _sheets(summary: Row) -> list[Sheet]:
    columns = [parse_group(spec)[0] for spec in summary["areas"]]
    shown = ("above", "up_to", "position", "name", "run_id", "n_hits", "hit_share")
    ranks = [
        [
            rank["cascade_id"],
            rank["cell"],
            *(json.loads(rank["area"]) if rank["area"] else [FALLBACK] * len(columns)),
            *(rank[name] for name in shown),
        ]
        for rank in summary["ranks"]
    ]
    notes = [[note] for note in phrases.cascade.all_remarks(summary)]
    return [
        Sheet("Cascade", ["cascade_id", "cell", *columns, *shown], ranks, {"hit_share": "0.0%"}),
        Sheet("Notes", ["note"], notes),
    ]
