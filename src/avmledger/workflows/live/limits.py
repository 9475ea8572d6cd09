"""The alarm's settings for one calibration, which are recorded before any sale can meet them."""

from dataclasses import replace

import numpy as np

from avmledger.arrays import Ints
from avmledger.audit.monitoring import CLAIMED_SIZE, Mix, alarm_settings
from avmledger.ledger.part import Part
from avmledger.workflows.live.calibration import LiveSplit
from avmledger.workflows.live.model import LiveRun
from avmledger.workflows.live.subgroups import Subgroups


def limit_part(run: LiveRun, subgroups: Subgroups, split: LiveSplit, m: Ints) -> Part:
    """`m` counts each calibration group's scores."""
    known, sales = run.audit.sales.columns, split.sales
    columns = {
        name: replace(known[name], values=known[name].values[sales["sale_no"] - 1])
        for name in {dimension.name for dimension in subgroups.dimensions}
    }
    placed = zip(subgroups.numbers, subgroups.codes(sales["valuation"], columns), strict=True)
    settings = alarm_settings(
        np.array([CLAIMED_SIZE]) if run.has_ranges else m,
        run.audit.inputs.recipe.level,
        run.false_alarm_rate,
        [Mix(len(numbers), codes, sales["group_no"]) for numbers, codes in placed],
        run.audit.clusters,
        run.design_effect,
    )
    return Part("stored_alarm_limits").add(
        {
            "subgroup_no": np.concatenate([[0], *subgroups.numbers]),
            "allowance": [setting.allowance for setting in settings],
            "alarm_limit": [setting.limit for setting in settings],
        }
    )
