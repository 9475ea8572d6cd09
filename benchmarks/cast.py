"""Whether honest valuers earn their verdict and cheats get theirs, each for its own reason.

python benchmarks/cast.py [AUDITS [WORD…]]

Each audit is a fresh, seeded market that goes through the whole product. The variations get a
quarter as many. A word picks the valuers whose description holds it.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from valuers import CAST, VARIATIONS

import avmledger

# The recalibrated intervals take no part in a supplier's verdict, so one split is enough.
OPTIONS = {"target": "price", "date": "sold", "group": "district", "valuation": "value"}
OPTIONS |= {"splits": 1, "regime": "random", "jobs": 1}
AUDITS_IN_A_LEDGER = 25


def record(ledger, valuer, seed):
    sales, options = valuer.make(np.random.default_rng([seed, 11]))
    return ledger.run(sales, **OPTIONS, **options).run_id


def outcomes(ledger):
    """For each run, its verdict and the binding topics that fail."""
    found = ledger.sql(
        "select verdict_of(max(severity)) as verdict, "
        "string_agg(distinct topic, ',') filter (where verdict = 'fails') as failing "
        "from findings where is_binding group by run_id order by run_id"
    ).fillna("")
    return [(row.verdict, set(row.failing.split(",")) - {""}) for row in found.itertuples()]


def is_right(valuer, verdict, failing):
    return verdict in valuer.verdicts and (valuer.topic is None or valuer.topic in failing)


def audits(valuer, n_audits):
    for first in range(0, n_audits, AUDITS_IN_A_LEDGER):
        with tempfile.TemporaryDirectory() as folder:
            ledger = avmledger.Ledger(Path(folder, "cast.duckdb"))
            for seed in range(first, min(first + AUDITS_IN_A_LEDGER, n_audits)):
                record(ledger, valuer, seed)
            yield from outcomes(ledger)


def main(n_audits="100", *words):
    print("| Valuer | Should | Right | Holds | Unclear | Fails | Topics that fail |")
    print("|---|---|--:|--:|--:|--:|---|")
    for valuer in CAST + VARIATIONS:
        if words and not any(word in valuer.label for word in words):
            continue
        found = list(audits(valuer, int(n_audits) // (1 if valuer in CAST else 4)))
        verdicts = Counter(verdict for verdict, _ in found)
        topics = Counter(topic for _, failing in found for topic in sorted(failing))
        cells = [
            valuer.label,
            valuer.expected,
            f"{sum(is_right(valuer, *outcome) for outcome in found)} of {len(found)}",
            *(verdicts[name] for name in ("holds", "unclear", "fails")),
            ", ".join(f"{topic} {n}" for topic, n in topics.most_common()),
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
