"""Two quarters of benchmark sales and three vendors' files for each, to try a lender's audit on.

    python examples/three_vendors.py demo
    avmledger run demo/q1.toml

The homes and prices are the bundled Ames sales (Dean De Cock and the Ames City Assessor). The
dates, parcel numbers, tracts, list prices, vendors and valuations are all made up.
"""

import csv
import math
import sys
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path
from random import Random
from statistics import NormalDist

QUARTERS = {"q1": date(2026, 1, 1), "q2": date(2026, 4, 1)}
REGIONS = ("North", "Central", "South")
# Each vendor's typical error in each region, and the share of homes that it values.
ERRORS = {
    "acme": (0.065, 0.115, 0.125),
    "birch": (0.12, 0.07, 0.12),
    "cedar": (0.125, 0.12, 0.075),
}
HIT_RATES = {"acme": 0.95, "birch": 0.9, "cedar": 0.97}

PLAN = """\
data = "sales-{quarter}.csv"
target = "Sale Price"
id = "APN"
date = "Sale Date"
list_price = "List Price"
group = ["Region", "minority_share:0.5"]

[[join]]
data = "tracts.csv"
on = "Tract"

[[supplier]]
name = "Acme"
data = "acme-{quarter}.csv"
id = "parcel_number"
valuation = "estimate"
fsd = "fsd"
valued_on = "as_of"

[[supplier]]
name = "Birch"
data = "birch-{quarter}.csv"
id = "Ref"
valuation = "Value"
lower = "Low"
upper = "High"
level = "80%"
confidence = "Score"
valued_on = {eve}

[[supplier]]
name = "Cedar"
data = "cedar-{quarter}.txt"
id = "PIN"
valuation = "AVM"
valued_on = "RUN_DATE"
date_format = "%d.%m.%Y"
"""


def homes(random):
    with files("avmledger").joinpath("data/ames.csv").open(newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: -float(row["latitude"]))
    for place, row in enumerate(rows):
        number = int(row["id"])
        yield {
            "parts": (f"{5 + number % 9:02}", f"{number // 40:03}", f"{number * 7 % 1000:03}"),
            "price": int(row["price"]),
            "region": place * len(REGIONS) // len(rows),
            "tract": f"19169{place * 60 // len(rows) + 1:04}00",
            "difficulty": random.uniform(0.65, 1.35),
        }


def appraise(vendor, home, random):
    """A value and its true FSD, or None for a home that the vendor declines."""
    fsd = round(ERRORS[vendor][home["region"]] * home["difficulty"], 3)
    value = int(round(home["price"] / max(random.gauss(1, fsd), 0.4), -2))
    return (value, fsd) if random.random() < HIT_RATES[vendor] else None


def sales_rows(sales, random):
    yield "APN", "Sale Date", "Sale Price", "List Price", "Region", "Tract"
    for home in sales:
        asked = round(home["price"] * random.gauss(1.02, 0.02), -3) if random.random() < 0.6 else ""
        region = REGIONS[home["region"]]
        yield "-".join(home["parts"]), home["sold"], home["price"], asked, region, home["tract"]


def acme_rows(sales, random):
    """An FSD. Its ids have lost their dashes and zeros, and it revalues some homes once sold."""
    yield "order_id", "parcel_number", "estimate", "fsd", "as_of", "status"
    for order, home in enumerate(sales, 70001):
        parcel, day = int("".join(home["parts"])), home["sold"] - timedelta(random.randint(5, 30))
        if found := appraise("acme", home, random):
            yield order, parcel, *found, day, "OK"
            if random.random() < 0.05:
                yield order, parcel, home["price"], 0.02, home["sold"] + timedelta(20), "REFRESH"
        else:
            yield order, parcel, "", "", "", "NO HIT"


def birch_rows(sales, random):
    """An 80% range and a score, under a title. It leaves out the homes that it cannot value."""
    yield ("Birch Analytics: batch results",)
    yield ()
    yield "Ref", "Value", "Low", "High", "Score"
    for home in sales:
        if found := appraise("birch", home, random):
            value, fsd = found
            reach, law = NormalDist().inv_cdf(0.9) * fsd, NormalDist(1, fsd)
            score = round(100 * (law.cdf(1 / 0.9) - law.cdf(1 / 1.1)))
            amounts = (value, value * (1 - reach), value * (1 + reach))
            yield ".".join(home["parts"]), *(f"${amount:,.0f}" for amount in amounts), score


def cedar_rows(sales, random):
    """A bare value, with zero for none. Some rows come twice, and some homes were never ordered."""
    yield "PIN", "AVM", "RUN_DATE"
    for home in sales:
        value, _ = appraise("cedar", home, random) or (0, math.nan)
        day = f"{home['sold'] - timedelta(random.randint(5, 30)):%d.%m.%Y}"
        yield from [("00" + "".join(home["parts"]), value, day)] * (1 + (random.random() < 0.01))
        if random.random() < 0.02:
            yield f"0099{random.randrange(10**6):06}", value, day


def write(path, rows, delimiter=","):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    random = Random(1)
    market = list(homes(random))
    tracts = sorted({home["tract"] for home in market})
    shares = [(tract, round(random.betavariate(2, 3), 2)) for tract in tracts]
    write(folder / "tracts.csv", [("Tract", "minority_share"), *shares])
    random.shuffle(market)
    for number, (quarter, start) in enumerate(QUARTERS.items()):
        sales = [
            {**home, "sold": start + timedelta(random.randrange(90))}
            for home in market[number :: len(QUARTERS)]
        ]
        write(folder / f"sales-{quarter}.csv", sales_rows(sales, random))
        random.shuffle(sales)
        write(folder / f"acme-{quarter}.csv", acme_rows(sales, random))
        write(folder / f"birch-{quarter}.csv", birch_rows(sales, random))
        write(folder / f"cedar-{quarter}.txt", cedar_rows(sales, random), "\t")
        plan = PLAN.format(quarter=quarter, eve=start - timedelta(1))
        (folder / f"{quarter}.toml").write_text(plan, "utf-8")
    print(f"Wrote the files and two plans. Next: avmledger run {folder / 'q1.toml'}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "demo"))
