"""A known table, saved in random mixes of the supported forms, comes back or is refused."""

import csv
import gzip
import random
from collections import Counter
from datetime import date, timedelta

import duckdb
import pandas as pd

from avmledger.errors import InputError

HEADER = ["parcel", "sold", "district", "class", "area", "rooms", "price"]
DISTRICTS = ["Süd", "Peña, Alta", 'The "Old" Town', "Two\nlines", "Nord; Ost", "NA"]
DATES = ["%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%m/%d/%Y 13:05"]
MARKS = [("", "."), (",", "."), ("'", "."), ("", ","), (".", ","), ("\u00a0", ",")]
MONEY = ["{}", " {} ", "${}", "€ {}", "{} CHF", "NGN {}"]


def known_table(draw):
    return [
        [
            f"{1000 + 37 * n:07}",
            date(2022, 1, 1) + timedelta(draw.randrange(700)),
            draw.choice(DISTRICTS),
            "2A" if n == 1 else draw.choice("1124"),
            draw.randrange(120, 4000) / 2,
            draw.randrange(1, 7),
            draw.randrange(150, 1600) * draw.choice([1000, 250]),
        ]
        for n in range(draw.choice([3, 12, 40]))
    ]


def as_written(draw, table, is_text):
    """Each column in one form. A container with types may keep a column as it is."""
    thousands, mark = draw.choice(MARKS)
    marks = str.maketrans({",": thousands, ".": mark})
    date_format, money, unit = draw.choice(DATES), draw.choice(MONEY), draw.choice(["", " m²"])
    cents, word = draw.choice([0, 2]), draw.choice(["", " room"])
    forms = {
        1: lambda day: (day - date(1899, 12, 30)).days,
        4: lambda area: f"{area:,.1f}".translate(marks) + unit,
        5: lambda rooms: f"{rooms}{word}{'s' * bool(word and rooms > 1)}",
        6: lambda price: money.format(f"{price:,.{cents}f}".translate(marks)),
    }
    if draw.random() < 0.8:
        forms[1] = lambda day: day.strftime(date_format)
    forms = {i: form for i, form in forms.items() if is_text or draw.random() < 0.5}
    return [[forms[i](cell) if i in forms else cell for i, cell in enumerate(r)] for r in table]


def saved(draw, table, save):
    """The source, its options, and how many rows of it are neither sales nor titles."""
    container = draw.choice(["csv"] * 6 + ["xlsx", "parquet", "frame"])
    body, options = as_written(draw, table, container == "csv"), {}
    header = [draw.choice([str, str.upper, " {} ".format])(name) for name in HEADER]
    if container in ("parquet", "frame"):
        frame, path = pd.DataFrame(body, columns=header), save(b"", "sales.parquet")
        duckdb.from_df(frame).write_parquet(str(path))
        return frame if container == "frame" else path, options, 0
    titles = draw.choice([[], [["Sales of 2022"], []], [["Exported", "2024-01-31"]]])
    extras = draw.choice([[], [["Total", *[""] * 5, sum(row[6] for row in table)]], [header]])
    body.insert(draw.randrange(len(body)), [])
    if draw.random() < 0.2:
        header, titles, extras = [], [], []
        options["columns"] = draw.choice([(), tuple(HEADER), tuple(HEADER)])
    rows = [*titles, header, *body, *extras]
    if container == "xlsx":
        return save(rows, "sales.xlsx"), options, len(extras)
    encoding = draw.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"])
    options["encoding"] = draw.choice([None, encoding, encoding, encoding])
    path = save(
        rows,
        encoding=encoding,
        delimiter=draw.choice(",;\t|"),
        lineterminator=draw.choice(["\n", "\r\n"]),
        quoting=draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    if draw.random() < 0.2:
        path = save(gzip.compress(path.read_bytes()), "sales.csv.gz")
    return path, options, len(extras)


def as_table(sales):
    district, kind, area, rooms = (
        [column.labels[code] for code in column.values] if column.labels else column.values.tolist()
        for column in map(sales.columns.get, sales.features)
    )
    ids, days = sales.property_ids.tolist(), sales.sold_on.tolist()
    columns = zip(ids, days, district, kind, area, rooms, sales.price.tolist(), strict=True)
    return [list(row) for row in columns]


def test_a_table_comes_back_whole_or_is_refused(save, read):
    outcomes = Counter()
    for seed in range(300):
        draw = random.Random(seed)
        table = known_table(draw)
        source, options, n_extras = saved(draw, table, save)
        try:
            sales = read(source, feature=HEADER[2:6], **options)
        except InputError as refusal:
            ways_out = ("--encoding", "--columns", "--date-format", "--decimal")
            assert any(option in str(refusal) for option in ways_out), seed
            outcomes["refused"] += 1
        else:
            assert (as_table(sales), len(sales.excluded_rows)) == (table, n_extras), seed
            outcomes["read"] += 1
    assert outcomes["read"] > 2 * outcomes["refused"] > 0
