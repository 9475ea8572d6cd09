"""The alarm's error rates by seeded simulation, and whether `settle` slows as a ledger grows.

python benchmarks/live.py
"""

import shutil
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
from harness import AVMLEDGER, measure_with_cpu

import avmledger
from avmledger.arrays import DAY
from avmledger.audit import conformal, tracking
from avmledger.audit.monitoring import FIRST_EPOCH_SALES, GROWTH, Mix, alarm_settings
from avmledger.audit.results import Prediction

LEVEL = Fraction(9, 10)
BUDGET = 0.05
LONG_RUN = 80_000
SUBGROUPS = (10, 4, 70)  # Value bands, and two columns.
ROLES = {"target": "price", "id": "parcel", "date": "sold"}


def growth(sale_no):
    return GROWTH ** np.ceil(np.log2(np.maximum(sale_no / FIRST_EPOCH_SALES, 1)))


def first_alarms(m, n_trials, coverage=None, n_groups=1, seed=0, n_sales=FIRST_EPOCH_SALES):
    """The sale at which each trial's overall alarm first sounds, and at which any alarm does.

    Each trial calibrates on m fresh scores. Its sales then follow the same law or, given
    `coverage`, are covered that often. With `n_groups`, each value band has its own threshold.
    """
    generator = np.random.default_rng([seed, m])
    sizes = np.full(n_groups, m // n_groups)
    mixes = [Mix(n, *np.divmod(np.arange(n * n_groups), n_groups)) for n in SUBGROUPS]
    mixes[0] = Mix(n_groups, *[np.arange(n_groups)] * 2) if n_groups > 1 else mixes[0]
    settings = alarm_settings(sizes, LEVEL, BUDGET, mixes)
    allowances, limits = np.array([(s.allowance, s.limit) for s in settings]).T
    # A uniform score is its own quantile, so a threshold is also the coverage that it gives.
    scores = np.sort(generator.random((n_trials, n_groups, sizes[0])))
    covers = scores[:, :, conformal.rank(int(sizes[0]), LEVEL) - 1]

    trials, starts = np.arange(n_trials), np.cumsum([0, 1, *SUBGROUPS])[:-1, None]
    cusums = np.zeros((n_trials, len(settings)))
    first = np.full((2, n_trials), np.inf)
    for sale_no in range(1, n_sales + 1):
        places = generator.integers(0, np.array([1, *SUBGROUPS])[:, None], (len(starts), n_trials))
        is_miss = generator.random(n_trials) > (coverage or covers[trials, places[1] % n_groups])
        streams = starts + places
        sums = np.maximum(0, cusums[trials, streams] + is_miss - allowances[streams])
        cusums[trials, streams] = sums
        sounds = sums >= limits[streams] * growth(sale_no)
        first[np.array([sounds[0], sounds.any(axis=0)]) & np.isinf(first)] = sale_no
        if np.isfinite(first).all():
            break
    return first


def first_alarm_when_recalibrated(m, seed, n_sales=LONG_RUN, n_monthly=300):
    """The same for any alarm, in one trial of a sound model that is recalibrated every month."""
    generator = np.random.default_rng([seed, m])
    errors, days = generator.normal(0, 0.12, m), np.empty(0, "datetime64[D]")
    thresholds, factor, aim = conformal.thresholds(np.abs(errors), LEVEL), 1.0, LEVEL
    mixes = [Mix(n, np.arange(n), np.zeros(n, int)) for n in SUBGROUPS]
    starts, cusums = np.cumsum([0, 1, *SUBGROUPS]), np.zeros(1 + sum(SUBGROUPS))
    size = tracking.window_size(LEVEL, 1)
    for month in range(n_sales // n_monthly):
        settings = alarm_settings(thresholds.m, LEVEL, BUDGET, mixes)
        allowances, limits = np.array([(s.allowance, s.limit) for s in settings]).T
        new = generator.normal(0, 0.12, n_monthly)
        is_miss = np.abs(new - np.log(factor)) > thresholds.q[0]
        steps = np.zeros((n_monthly, starts[-1]))
        streams = starts[:-1] + generator.integers(0, [1, *SUBGROUPS], (n_monthly, len(starts) - 1))
        steps[np.arange(n_monthly)[:, None], streams] = is_miss[:, None] - allowances[streams]
        excess = steps.cumsum(axis=0)
        paths = excess - np.minimum(np.minimum.accumulate(excess), -cusums)
        sale_nos = month * n_monthly + np.arange(1, n_monthly + 1)
        if (sounds := (paths >= limits * growth(sale_nos)[:, None]).any(axis=1)).any():
            return sale_nos[sounds.argmax()]
        cusums, errors = paths[-1], np.append(new, errors)[:size]
        days = np.append(np.full(n_monthly, np.datetime64(31 * month, "D")), days)[:size]
        ones = np.ones(len(errors))
        window = tracking.Window(Prediction(ones), np.exp(errors), 0 * ones.astype(int), days)
        aim = tracking.steered(LEVEL, aim, n_monthly, int(is_miss.sum()))
        renewal = tracking.renew(window, LEVEL, aim, 1, True)
        thresholds, factor = renewal.thresholds, renewal.market_factor
    return np.inf


def alarm_rows(n_trials=2000):
    def shares(first):
        return (f"{(first <= n_sales).mean():.1%}" for n_sales in (FIRST_EPOCH_SALES, LONG_RUN))

    for m, n_groups in ((30, 1), (100, 1), (600, 1), (5000, 1), (600, 10)):
        anywhere = first_alarms(m, n_trials, None, n_groups, n_sales=LONG_RUN)[1]
        fall = np.median(first_alarms(m, n_trials, 0.75, n_groups)[0])
        delay = f"{fall:,.0f}" if np.isfinite(fall) else f"over {FIRST_EPOCH_SALES:,}"
        name = f"{m:,}" + (f", in {n_groups} value bands" if n_groups > 1 else "")
        yield name, *shares(anywhere), delay
    first = np.array([first_alarm_when_recalibrated(600, seed) for seed in range(n_trials // 4)])
    yield "600, recalibrated every 300 sales", *shares(first), ""


def market(n_sales, year, seed):
    """Seventeen numbers and a district, which least squares fits soundly."""
    generator = np.random.default_rng(seed)
    numbers = generator.uniform(0, 100, (n_sales, 17)).round(1)
    sales = pd.DataFrame(numbers, columns=[f"x{n}" for n in range(17)])
    return sales.assign(
        parcel=[f"{year}-{number:07}" for number in range(n_sales)],
        sold=np.datetime64(f"{year}-01-01") + np.sort(generator.integers(0, 365, n_sales) * DAY),
        district=generator.choice(list("ABCDEFGHIJ"), n_sales),
        price=(200_000 + 300 * numbers.sum(axis=1) + generator.normal(0, 40_000, n_sales)).round(),
    )


def settle_rows(folder, n_files=200, n_sales=250, n_repeats=5):
    """The first and the last file are timed in turn, as processes, on copies of the ledger."""
    ledger = avmledger.Ledger(folder / "monthly.duckdb")
    ledger.run(market(5000, 2022, 2), **ROLES, group="district", splits=5)
    later = market(n_files * n_sales, 2023, 3)
    ledger.value(later.drop(columns=["price", "sold"]), date="2023-01-01")
    timed = (1, n_files)
    for file_no in range(1, n_files + 1):
        sales = later[list(ROLES.values())][(file_no - 1) * n_sales : file_no * n_sales]
        if file_no in timed:
            shutil.copy(ledger.file.path, folder / f"{file_no}.duckdb")
            sales.to_csv(folder / f"{file_no}.csv", index=False)
        ledger.settle(sales)

    def seconds(file_no):
        shutil.copy(folder / f"{file_no}.duckdb", folder / "avmledger.duckdb")
        return measure_with_cpu([*AVMLEDGER, "settle", f"{file_no}.csv"], folder)[0]

    rounds = [[seconds(file_no) for file_no in timed] for _ in range(n_repeats)]
    for file_no, median in zip(timed, np.median(rounds, axis=0), strict=True):
        yield f"{n_sales} sales: `settle` number {file_no}", f"{median:.2f}"


def print_table(header, rows):
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
    print()


def main():
    alarms = (
        f"Any alarm in {FIRST_EPOCH_SALES:,}",
        f"In {LONG_RUN:,}",
        "Median sales to catch 75%",
    )
    print_table(("Calibration sales", *alarms), alarm_rows())
    with tempfile.TemporaryDirectory() as name:
        print_table(("Command", "Median CPU seconds"), settle_rows(Path(name)))


if __name__ == "__main__":
    main()
