"""Options that several commands share. Each is named after its field in the workflow's options."""

from typing import Annotated, Any

import typer


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


One = str | None
Several = list[str] | None

Target = Annotated[One, _option("--target", "COL", "The sale price.")]
Id = Annotated[Several, _option("--id", "COL", "The property's id. Repeat for a compound id.")]
Date = Annotated[One, _option("--date", "COL", "The date of sale.")]
Feature = Annotated[
    Several,
    _option("--feature", "COL", "Use only these features. Repeatable.  [default: all usable]"),
]
Ignore = Annotated[Several, _option("--ignore", "COL", "Never use this column. Repeatable.")]
Category = Annotated[Several, _option("--category", "COL", "Read as a category. Repeatable.")]
Derive = Annotated[Several, _option("--derive", "NAME=SQL", "Add a column. Repeatable.")]
Where = Annotated[Several, _option("--where", "SQL", "Keep only rows that meet this. Repeatable.")]
Join = Annotated[One, _option("--join", "FILE", "Attributes of areas, to --group by.")]
On = Annotated[One, _option("--on", "COL", "The column that --join matches on.")]
MinPrice = Annotated[
    float | None,
    _option("--min-price", "N", "Exclude lower prices.  [default: a thousandth of the median]"),
]
SaleKey = Annotated[Several, _option("--sale-key", "COL", "The deed, to find multi-parcel sales.")]
Sheet = Annotated[One, _option("--sheet", "NAME", "The workbook's sheet.")]
Columns = Annotated[One, _option("--columns", "A,B,…", "Column names, for a file with no header.")]
DateFormat = Annotated[One, _option("--date-format", "FORMAT", "Such as %d/%m/%Y.")]
Decimal = Annotated[One, _option("--decimal", ".|,", "The decimal mark.")]
Encoding = Annotated[One, _option("--encoding", "NAME", "The text encoding, such as cp1252.")]
Jobs = Annotated[int | None, _option("--jobs", "N", "Cores to use.  [default: all]")]
Scheduler = Annotated[One, _option("--scheduler", "ADDRESS", "Fit on this Dask cluster.")]

Group = Annotated[
    Several, _option("--group", "COL[:EDGES]", "Report by this column, or cut it: area:80,120.")
]
Level = Annotated[One, _option("--level", "SHARE", "The promised coverage.  [default: 0.9]")]
Splits = Annotated[int | None, _option("--splits", "N", "Random splits.  [default: 100]")]
Regime = Annotated[
    Several,
    _option("--regime", "NAME", "random, date, forward or area.  [default: random and date]"),
]
Area = Annotated[One, _option("--area", "COL", "The areas that the area regime holds out.")]
Model = Annotated[
    Several,
    _option(
        "--model",
        "NAME",
        "ols, tree, forest, knn, mlp, boosted, ensemble or package.module:factory. Repeatable.",
    ),
]
Method = Annotated[
    Several,
    _option("--method", "NAME", "absolute, log, normalized, cqr, cv-plus or adaptive. Repeatable."),
]
CalibrateBy = Annotated[
    One, _option("--calibrate-by", "COL", "One threshold for each group, or for each value_band.")
]
Tuned = Annotated[
    One, _option("--tuned", "N", "Audit the winner of comparison N, or its tuned --model.")
]
Profile = Annotated[
    One, _option("--profile", "NAME|FILE", "The tolerances for verdicts.  [default: residential]")
]
Valuation = Annotated[
    Several, _option("--valuation", "COL", "Audit these figures instead of fitting. Repeatable.")
]
Lower = Annotated[Several, _option("--lower", "COL", "The claimed lower bound. Needs --level.")]
Upper = Annotated[Several, _option("--upper", "COL", "The claimed upper bound.")]
Fsd = Annotated[Several, _option("--fsd", "COL", "The claimed forecast standard deviation.")]
FsdBasis = Annotated[
    One, _option("--fsd-basis", "NAME", "value, price or log: the vendor's FSD.  [default: value]")
]
ValuedOn = Annotated[One, _option("--valued-on", "DATE|COL", "When the figures were set.")]
AssessmentLevel = Annotated[
    One, _option("--assessment-level", "SHARE", "The legal fraction of value, such as 10%.")
]
TimeAdjust = Annotated[
    bool, typer.Option("--time-adjust", help="Move prices to the valuation date by their trend.")
]
PriceIndex = Annotated[One, _option("--price-index", "COL", "Move them by this index instead.")]
