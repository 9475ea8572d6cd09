"""Table columns that several figures share."""

from avmledger.report.audited import Audited
from avmledger.report.blocks import Column
from avmledger.report.formats import between, count
from avmledger.report.sentences import subgroup_name
from avmledger.wording import amount, percent


def group_name(kind: str, dimension: str, subgroup: str) -> str:
    return subgroup_name({"kind": kind, "dimension": dimension, "subgroup": subgroup})


def tested_on(audit: Audited) -> Column:
    return Column("Tested on", "regime", audit.regime_name, "text")


GROUP = Column("Group", "kind dimension subgroup", group_name, "text")
SALES = Column("Sales", "n_sales", count)
COVERED = Column("Covered", "coverage", percent)
LIKELY_RANGE = Column("Likely range", "ci_low ci_high", between(percent))
SOLD_ABOVE = Column("Sold above", "above_rate", percent)
SOLD_BELOW = Column("Sold below", "below_rate", percent)
MEAN_WIDTH = Column("Mean width", "mean_width", amount)
MAE = Column("MAE", "mae", amount)
INTERVAL_SCORE = Column("Interval score", "interval_score", amount)
VERDICT = Column("Verdict", "verdict", style="verdict")
PROPERTY = Column("Property", "property_id", style="word")
PRICE = Column("Price", "price", amount)
VALUATION = Column("Valuation", "valuation", amount)
INTERVAL = Column(
    "Interval",
    "lower_bound upper_bound",
    lambda low, high: "unbounded" if high == float("inf") else between(amount)(low, high),
)
