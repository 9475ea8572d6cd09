"""Several vendors: how often their verdicts are right.

python benchmarks/suppliers.py [AUDITS]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from harness import remove_ledger
from scipy import stats
from valuers import market

import avmledger

N_TRACTS = 80
# What each does, the statistic that should fail, and its columns.
VENDORS = [
    ("Honest, with a true FSD and score", None, {"fsd": "fsd", "confidence": "score"}),
    ("Scores 8 points too high", "confidence_gap", {"confidence": "boast"}),
    ("Has seen the list prices", "ppe10", {"valuation": "from_listing"}),
    ("Values 70% in some tracts and 96% elsewhere", "hit_rate_gap", {"valuation": "patchy"}),
]


def vendor_market(generator, n):
    """Tracts differ in size, and share part of their errors and of their hit rate."""
    sizes = generator.lognormal(0, 0.7, N_TRACTS)
    tract = generator.choice(N_TRACTS, n, p=sizes / sizes.sum())
    shared = 0.15 * generator.normal(size=N_TRACTS)[tract]
    sales = market(generator, n, shared + np.sqrt(1 - 0.15**2) * generator.normal(size=n), 0.105)
    chance = stats.norm.cdf(np.log(1.1) / sales.fsd) - stats.norm.cdf(np.log(0.9) / sales.fsd)
    is_listed, luck = generator.random(n) < 0.6, generator.random(n)
    return sales.assign(
        tract=tract,
        score=(100 * chance).round(),
        boast=np.minimum(chance + 0.08, 1),
        asked=sales.price.where(is_listed),
        from_listing=sales.price * np.exp(generator.normal(0, np.where(is_listed, 0.04, 0.19))),
        patchy=sales.value.where(luck < np.where(tract % 4 == 0, 0.7, 0.96)),
        value=sales.value.where(luck < generator.beta(18, 2, N_TRACTS)[tract]),
    )


def verdicts(folder, n_audits="100"):
    tracts = np.arange(N_TRACTS)
    areas = pd.DataFrame({"tract": tracts, "minority": tracts % 4 == 0, "income": tracts % 3})
    areas.to_csv(folder / "tracts.csv", index=False)
    ledger, tally = avmledger.Ledger(folder / "avmledger.duckdb"), Counter()
    options = {"target": "price", "date": "sold", "valued_on": "valued", "list_price": "asked"}
    options |= {"join": folder / "tracts.csv", "on": "tract", "fsd_basis": "log", "jobs": 1}
    options |= {"group": ["district", "minority", "income"], "splits": 1, "regime": "random"}
    suppliers = [{"name": name, "valuation": "value"} | own for name, _, own in VENDORS]
    for seed in range(int(n_audits)):
        sales = vendor_market(np.random.default_rng([seed, 13]), 3000)
        ledger.run_all(sales, supplier=suppliers, **options)
        if seed % 10 == 9 or seed == int(n_audits) - 1:
            found = ledger.sql(
                "select name, verdict_of(max(severity)) as verdict, "
                "list(distinct case when verdict = 'fails' then statistic else '' end) as failing "
                "from findings join runs using (run_id) where is_binding group by run_id, name"
            )
            for row in found.itertuples():
                tally.update((row.name, each) for each in (row.verdict, *row.failing))
            remove_ledger(folder)
    print("| Vendor | Holds | Unclear | Fails | For its own reason |\n|---|--:|--:|--:|--:|")
    for name, statistic, _ in VENDORS:
        counts = [tally[name, each] for each in ("holds", "unclear", "fails")]
        cells = [name, *counts, tally[name, statistic] if statistic else ""]
        print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        verdicts(Path(temporary), *sys.argv[1:])
