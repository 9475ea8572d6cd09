"""A ledger with a little of everything, and an outsider's way to seal one.

`reseal` follows docs/format.md alone, and shares no code with the product.
"""

import gzip
import hashlib
import json
import struct
import sys
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
from support import ROLES, made_up_sales, vendor_sales

import avmledger

PACKING = {
    "boolean": "B",
    "utinyint": "B",
    "integer": "i",
    "bigint": "q",
    "double": "d",
    "date": "i",
}


def write_everything(ledger):
    sales = made_up_sales(120)
    sales.loc[3, "price"] = np.nan
    sales.loc[7, "rooms"] = 40
    ledger.run_all(sales, method=["absolute", "cv-plus", "cqr"], splits=2, jobs=1, **ROLES)
    areas = ledger.file.path.with_name("areas.csv")
    pd.DataFrame({"district": sorted(set(sales.district)), "share": [1, 1, 2, 2]}).to_csv(
        areas, index=False
    )
    vendor = vendor_sales(120).assign(fsd=0.1, block=np.arange(120) // 3)
    claims = {"valuation": "value", "fsd": "fsd", "valued_on": "2022-01-01", "time_adjust": True}
    joined = {"join": areas, "on": "district", "group": "share", "calibrate_by": "district"}
    ledger.run(vendor, splits=1, cluster="block", **claims, **joined, **ROLES)
    areas.unlink()
    ledger.run(sales, splits=2, jobs=1, **ROLES)  # A repeat.
    later = made_up_sales(30, seed=1).assign(sold="2023-02-01")
    ledger.value(later, run=2, date="2023-01-01")
    ledger.settle(later)
    ledger.value(run=2, recalibrate=True)
    declined = ledger.value(vendor[:2].assign(value=[0, 3e5]), run=4, date="2023-01-01")
    entry_no = declined.attrs["checkpoint"].split(":")[0]
    ledger.correct(entry_no, date="2023-01-02", reason="A day out.")
    grid = {"knn": {"n_neighbors": [3, 5]}}
    models = {"model": ["ols", "knn"], "grid": grid, "jobs": 1}
    ledger.compare(sales, **models, **ROLES).report(areas.with_suffix(".html")).unlink()
    own_file = {"name": "A", "data": vendor.iloc[[5, *range(5, 120)]], "valuation": "value"}
    ledger.run(vendor, supplier=[own_file], splits=1, **ROLES)
    ledger.cascade([4, 5], tiers=300_000)
    ledger.run(sales[:60], model="ensemble", method="adaptive", regime="date", **ROLES)
    ledger.signoff(1, decision="approve", reviewer="Model risk", note="Für alle.")
    roll = vendor_sales(60).assign(lat=np.arange(60) / 100 + 40, lon=np.arange(60) % 7)
    sold = roll.loc[:44, ["parcel", "sold", "price"]].assign(deed=[1, *range(1, 45)])
    sold.loc[0, "sold"] = sold.sold[1]
    study = {"valuation": "value", "stratum": "district", "prior": "area", "sale_key": "deed"}
    ledger.run(sold, roll=roll, splits=1, **study, **ROLES)
    ledger.sample(5, size=3)  # Last, so that a test can drop it.


def unpack_released(format_number, ledger):
    """A ledger that a release wrote. Never make one again: add a file when the format changes."""
    packed = Path(__file__).with_name(f"format-{format_number}.duckdb.gz").read_bytes()
    ledger.file.path.write_bytes(gzip.decompress(packed))


def column_digest(values, sql_type):
    nulls = b"".join(struct.pack("<q", i) for i, value in enumerate(values) if value is None)
    known = [value for value in values if value is not None]
    lengths = b""
    if sql_type == "varchar":
        lengths = b"".join(struct.pack("<q", len(text)) for text in known)
        packed = "".join(known).encode()
    else:
        numbers = [(v - date(1970, 1, 1)).days if sql_type == "date" else v + 0 for v in known]
        packed = struct.pack(f"<{len(numbers)}{PACKING[sql_type]}", *numbers)
    streams = b"".join(hashlib.sha256(stream).digest() for stream in (nulls, lengths, packed))
    return hashlib.sha256(streams).hexdigest()


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def reseal(client, change_manifest=lambda manifest: None):
    """Recompute every digest from the rows as they now are, and return the last checkpoint."""
    previous = "0" * 64
    fields = "entry_no, kind, recorded_at, recorded_by, manifest"
    for row in client.execute(f"select {fields} from stored_entries order by 1").fetchall():
        entry = dict(zip(fields.split(", "), row, strict=True))
        manifest = json.loads(entry["manifest"])
        change_manifest(manifest)
        for part in manifest["parts"]:
            where = " and ".join(["true", *(f"{name} = ?" for name in part["where"])])
            order = ", ".join(part["order"]) or "rowid"
            names = ", ".join(f'"{name}"' for name in part["columns"])
            query = f"select {names} from {part['table']} where {where} order by {order}"
            rows = client.execute(query, [*part["where"].values()]).fetchall()
            for i, (name, sealed) in enumerate(part["columns"].items()):
                values = [row[i] for row in rows]
                sql_type = sealed.split(":")[0]
                part["columns"][name] = f"{sql_type}:{column_digest(values, sql_type)}"
                part["rows"] = len(values)
        entry["recorded_at"] = entry["recorded_at"].strftime("%Y-%m-%dT%H:%M:%S.%f")
        entry |= {"manifest": canonical(manifest), "previous_digest": previous}
        digest = hashlib.sha256(canonical(entry).encode()).hexdigest()
        client.execute(
            "update stored_entries set manifest = ?, previous_digest = ?, digest = ? "
            "where entry_no = ?",
            [entry["manifest"], previous, digest, entry["entry_no"]],
        )
        previous = digest
    return f"{entry['entry_no']}:{previous}"


if __name__ == "__main__":
    write_everything(avmledger.Ledger(sys.argv[1]))
