"""`diff`: what differs between two runs, and whether it is more than chance."""

from avmledger.errors import InputError
from avmledger.ledger.judgement import keep_findings
from avmledger.ledger.overview import run_overview
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.options.choosing import DiffOptions
from avmledger.templating import phrases

_OF_THE_PAIR = ("run_a", "run_b", "is_paired", "n_sales_a", "n_sales_b", "n_shared")


def diff(options: DiffOptions, ledger: LedgerFile) -> Row:
    with ledger.read() as reader:
        run_a, run_b = run_ids = reader.run_ids([options.run_a, options.run_b])
        keep_findings(reader, run_ids)
        runs = [_described(reader, run_id, options.regime) for run_id in run_ids]
        asked = {"regime": options.regime, "may_pair": not options.independent, "by_group": True}
        found = reader.fetch(Row, "diff/differences", run_ids=run_ids, **asked)
        failures = reader.fetch(Row, "diff/failures", run_a=run_a, run_b=run_b)
        are_rolls = all(run["is_roll"] for run in runs) and options.regime in (None, "supplied")
        ratios = reader.fetch(Row, "diff/ratios", run_a=run_a, run_b=run_b) if are_rolls else []
    rows = [{name: row[name] for name in row if name not in _OF_THE_PAIR} for row in found]
    return {
        **{name: found[0][name] for name in _OF_THE_PAIR},
        "runs": runs,
        "differs": any(row["is_significant"] for row in rows + ratios),
        "ratios": ratios,
        "measures": [row for row in rows if row["kind"] == "all"],
        "groups": [row for row in rows if row["kind"] != "all"],
        "failures": failures,
    }


def _described(reader: Reader, run_id: int, regime: str | None) -> Row:
    regimes = reader.fetch_arrays("diff/regimes", run_id=run_id)["regime"].tolist()
    if regime and regime not in regimes:
        raise InputError(f"Run {run_id} has no regime '{regime}': it has {', '.join(regimes)}.")
    run = run_overview(reader, run_id)
    [profile] = reader.select(Row, "run_profiles", run_id=run_id)
    return {
        "run_id": run_id,
        "title": phrases.runs.title(run),
        "dataset": run["dataset"]["name"],
        "has_ids": bool(run["dataset"]["options"]["reading"]["id"]),
        "level": run["level"],
        "is_roll": run["model"] == "supplied" and "ratio" in profile["binding_topics"],
        "regime": regime or regimes[0],
        "regime_name": phrases.runs.regime(run, regime or regimes[0]),
        "verdict": reader.select(Row, "run_verdicts", run_id=run_id)[0]["verdict"],
    }
