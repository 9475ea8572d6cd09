"""Two years of a county's roll and sales, as they would be exported, to try a ratio study on.

    python examples/county_roll.py county
    avmledger run county/2026.toml --report county/study.xlsx

Everything is made up. In 2026 the commercial values are left to fall behind, one town undervalues
its dear homes, and another sets the values of sold homes by their prices.
"""

import csv
import math
import sys
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from random import Random

N_PARCELS = 20_000
TOWNS = ("Ashford", "Brookfield", "Clayton", "Deerfield", "Eastport", "Fairview")
# Each class's share of the parcels, typical worth, legal level and scatter.
CLASSES = {
    "Residential": (0.78, 280_000, 0.10, 0.07),
    "Commercial": (0.12, 750_000, 0.25, 0.15),
    "Vacant": (0.10, 60_000, 0.10, 0.20),
}
YEARS = (2025, 2026)
GROWTH = 1.04

PLAN = """\
data = "sales-{year}.csv"
target = "Sale Price"
id = "Parcel No"
date = "Sale Date"
sale_key = "Document"
where = "Validity = 'Q'"

roll = "roll-{year}.csv"
valuation = "Assessed Total"
prior = "Prior Total"
valued_on = {year}-01-01
group = "Town"
stratum = "Class"
assessment_level = "10%"

[strata.Commercial]
profile = "income"
assessment_level = "25%"

[strata.Vacant]
profile = "vacant-land"
"""


@dataclass
class Parcel:
    number: str
    town: str
    kind: str
    place: tuple[float, float]
    worth: float
    value: float


def make_parcel(i: int, random: Random) -> Parcel:
    town = random.randrange(len(TOWNS))
    [kind] = random.choices(list(CLASSES), [share for share, *_ in CLASSES.values()])
    _, typical, _, scatter = CLASSES[kind]
    worth = typical * random.lognormvariate(0, 0.45)
    place = 42 + (town // 3 + random.random()) / 10, -89 + (town % 3 + random.random()) / 10
    number = f"{town + 1:02}-{i // 100:03}-{i % 100:03}"
    return Parcel(
        number, TOWNS[town], kind, place, worth, worth * random.lognormvariate(0, scatter)
    )


def reappraise(parcel: Parcel, year: int, random: Random) -> None:
    parcel.worth *= GROWTH
    parcel.value *= GROWTH * random.lognormvariate(0, 0.02)
    if year == 2026 and parcel.kind == "Commercial":
        parcel.value *= 0.82
    if year == 2026 and parcel.town == "Clayton":
        parcel.value *= (parcel.worth / 300_000) ** -0.15


def sell(parcels: list[Parcel], year: int, random: Random) -> list[list[object]]:
    sold, rows = random.sample(parcels, len(parcels) // 8), []
    portfolio = [parcel for parcel in sold if parcel.kind == "Residential"][:25]
    whole_price = round(sum(parcel.worth for parcel in portfolio), -3)
    for i, parcel in enumerate(sold):
        day = date(year - 1, 1, 1) + timedelta(random.randrange(365))
        price, validity = round(parcel.worth * random.lognormvariate(0, 0.07), -2), "Q"
        document = "0" if i % 20 == 0 else f"{year - 1}R{i:05}"
        if parcel in portfolio:
            day, price, document = date(year - 1, 6, 30), whole_price, ""
        elif i % 15 == 1:
            price, validity = round(price * 0.4, -2), "U"
        elif i % 200 == 2:
            price = 5000  # A gift that was coded as a sale.
        elif (year, parcel.town) == (2026, "Eastport") and i % 2:
            parcel.value = price * random.lognormvariate(0, 0.03)
        rows.append([parcel.number.replace("-", ""), f"{day:%m/%d/%Y}", f"${price:,.0f}"])
        rows[-1] += [document, validity]
    return rows


def assessed(parcel: Parcel) -> int:
    return math.ceil(parcel.value * CLASSES[parcel.kind][2] / 10) * 10


def write(path: Path, title: str, headings: str, rows: list[list[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([[title], [], headings.split(","), *rows])


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = Random(1)
    parcels = [make_parcel(i, random) for i in range(N_PARCELS)]
    for year in YEARS:
        priors = [assessed(parcel) for parcel in parcels]
        for parcel in parcels:
            reappraise(parcel, year, random)
        headings = "Parcel No,Sale Date,Sale Price,Document,Validity"
        write(folder / f"sales-{year}.csv", "Transfers", headings, sell(parcels, year, random))
        rows: list[list[object]] = [
            [p.number, f"Owner {i}", p.town, p.kind, f"{assessed(p):,}", f"{prior:,}"]
            + [f"{degrees:.5f}" for degrees in p.place]
            for i, (p, prior) in enumerate(zip(parcels, priors, strict=True))
        ]
        headings = "Parcel No,Owner,Town,Class,Assessed Total,Prior Total,Latitude,Longitude"
        write(folder / f"roll-{year}.csv", f"Assessment roll, {year}", headings, rows)
        (folder / f"{year}.toml").write_text(PLAN.format(year=year), "utf-8")
    print(f"Wrote {folder}. Next: avmledger run {folder / '2026.toml'}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "county"))
