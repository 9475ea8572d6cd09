"""`check`, `signoff` and `monitor` never pass or sign the wrong run."""

import re
import shutil

import numpy as np
import pytest
from support import ROLE_OPTIONS, ROLES, made_up_sales, strict_json, vendor_sales

import avmledger
from avmledger import InputError

AUDIT = {**ROLES, "valued_on": "asked", "splits": 1}


def two_vendors(n_sales):
    sales = vendor_sales(n_sales).assign(fsd=0.1)
    return sales.assign(
        good=sales["value"], bad=sales["value"] * 0.7, asked=sales["sold"] - np.timedelta64(9, "D")
    )


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """Run 1 fails and run 2 holds, and one command recorded them."""
    ledger = avmledger.Ledger(tmp_path_factory.mktemp("both") / "avmledger.duckdb")
    ledger.run_all(two_vendors(1500), **AUDIT, valuation=["bad", "good"], fsd=["fsd"] * 2)
    return ledger


@pytest.fixture
def copied(both, ledger):
    shutil.copy(both.file.path, ledger.file.path)
    return ledger


def test_a_bare_gate_covers_the_runs_of_the_last_command(cli, copied):
    shown = cli("check", expect=1).stdout
    assert re.findall(r"^Run \d \w+", shown, re.MULTILINE) == ["Run 1 fails", "Run 2 holds"]
    result = strict_json(cli("check", 2, "--json"))
    assert (result["verdict"], result["passed"]) == ("holds", True)
    assert [run.verdict for run in map(copied.get_run, (1, 2))] == ["fails", "holds"]


def test_a_bare_signoff_asks_which_and_a_failing_run_needs_a_note(copied):
    with pytest.raises(InputError, match=r"Which run.*1 \(supplied 'bad'.* or 2"):
        copied.signoff(decision="approve", note="Fine.")
    for decision in ("approve", "conditional"):
        with pytest.raises(InputError, match="--note"):
            copied.signoff(1, decision=decision, note=" ")
    copied.signoff(1, decision="approve", note="Only for low loans.")
    copied.signoff(2, decision="approve")
    signed = copied.sql("select run_id, verdict from signoffs order by run_id")
    assert signed.values.tolist() == [[1, "fails"], [2, "holds"]]


def test_a_repeated_run_is_not_passed_by(copied):
    sales = two_vendors(1500)
    copied.run(sales, **AUDIT, valuation="good", fsd="fsd", level=0.8)
    assert copied.check()
    both = {"valuation": ["bad", "good"], "fsd": ["fsd"] * 2}
    for _ in range(2):
        assert not any(run.is_new for run in copied.run_all(sales, **AUDIT, **both))
    assert not copied.check()
    with pytest.raises(InputError, match="Which run"):
        copied.signoff(decision="reject")
    assert copied.sql("select kind from entries")["kind"].tolist().count("repeat") == 1
    assert copied.verify()


def test_an_unclear_run_exits_4_and_says_what_would_settle_it(cli, tmp_path):
    two_vendors(40).to_csv(tmp_path / "few.csv", index=False)
    words = ["few.csv", *ROLE_OPTIONS, "--valuation", "good", "--fsd", "fsd", "--splits", 1]
    assert cli("run", *words).stdout.startswith("Run 1 is unclear: supplied 'good'")
    shown = cli("check", expect=4).stdout
    assert re.search(r"About [\d,]+ more sales", shown)
    assert "--valued-on" in shown
    cli("check", "--strict", expect=1)


def test_each_named_topic_must_hold_for_itself(both, ledger):
    assert both.check(1, topic="availability")
    assert not both.check(1, topic=["availability", "accuracy"])
    ledger.run(two_vendors(1500), **ROLES, valuation="good", fsd="fsd", splits=1)
    assert ledger.check(topic="coverage", regime="supplied")
    assert not ledger.check(topic=["coverage", "timing"])
    with pytest.raises(InputError, match="no findings for the topic 'live'"):
        ledger.check(1, topic=["coverage", "live"])


def test_a_bare_monitor_sees_an_alarm_in_any_run(cli, ledger):
    past, later = made_up_sales(400), made_up_sales(150, seed=1)
    later = later.assign(parcel="new " + later["parcel"], sold=np.datetime64("2023-02-01"))
    for method in ("absolute", "log"):
        ledger.run(past, **ROLES, method=method, splits=1)
    ledger.value(later, run=1, date="2023-01-01")
    ledger.settle(later.assign(price=later["price"] * 1.5))
    ledger.value(made_up_sales(5, seed=2), run=2, date="2023-01-01")
    shown = cli("monitor", expect=1).stdout
    assert "ALARM" in shown and "Run 2 has issued intervals too, with no alarm" in shown
    assert not ledger.monitor(2).alarm
    cli("check", "--topic", "live", expect=1)
