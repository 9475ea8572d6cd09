"""The alarm's settings for one calibration, which are recorded before any sale can meet them."""

import numpy as np

from avmledger.arrays import Ints
from avmledger.audit.conformal import value_bands
from avmledger.audit.monitoring import CLAIMED_SIZE, Mix, alarm_settings
from avmledger.ledger.part import Part
from avmledger.workflows.live.calibration import LiveSplit
from avmledger.workflows.live.model import LiveRun
from avmledger.workflows.live.subgroups import Subgroups


def limit_part(run: LiveRun, subgroups: Subgroups, split: LiveSplit, m: Ints) -> Part:
    """`m` counts each calibration group's scores."""
    sales = split.sales
    placed = [value_bands(subgroups.band_edges, sales["valuation"])]
    placed += [dimension.codes[sales["sale_no"] - 1] for dimension in subgroups.dimensions]
    mixes = [
        Mix(len(numbers), codes[codes >= 0], sales["group_no"][codes >= 0])
        for numbers, codes in zip(subgroups.numbers, placed, strict=True)
    ]
    settings = alarm_settings(
        np.array([CLAIMED_SIZE]) if run.has_ranges else m,
        run.audit.inputs.recipe.level,
        run.false_alarm_rate,
        mixes,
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
