"""The tolerances that verdicts use: a built-in profile, or a user's TOML file."""

import math
import tomllib
from pathlib import Path
from typing import Any

from avmledger.errors import InputError
from avmledger.options.plans import read_toml
from avmledger.wording import nearest

RANGED_STATISTICS = ("median_ratio", "cod", "prd", "prb", "mki", "vei")
_DEFAULT = "residential"
_SHARES = ("confidence", "false_alarm_rate", "group_tolerance")


def load_profile(choice: object, level: float) -> dict[str, Any]:
    built_in = tomllib.loads(Path(__file__).with_name("profiles.toml").read_text("utf-8"))
    name = str(choice or _DEFAULT)
    alpha = 1 - level
    profile = {
        **built_in[_DEFAULT],
        "fail_margin": round(min(alpha / 4, 0.025), 10),
        "hold_margin": round(min(alpha / 2, 0.05), 10),
    }
    if name in built_in:
        changes = built_in[name]
    elif Path(name).is_file():
        changes = read_toml(Path(name))
    else:
        raise InputError(f"There is no profile or file '{name}': {nearest(name, built_in)}")
    for key, value in changes.items():
        if key not in profile:
            raise InputError(f"The profile has no setting '{key}': {nearest(key, profile)}")
        _check(key, value)
    return {**profile, **changes, "name": Path(name).name}


def _check(key: str, value: Any) -> None:
    if key in RANGED_STATISTICS:
        is_pair = isinstance(value, list) and len(value) == 2 and all(map(_is_number, value))
        if not is_pair or value[0] > value[1]:
            raise InputError(f"The profile's '{key}' must be a range, such as [5, 15].")
    elif not _is_number(value) or not 0 <= value < 1e6:
        raise InputError(f"The profile's '{key}' must be a number that is not negative.")
    elif key in _SHARES and not 0 < value < 1:
        raise InputError(f"The profile's '{key}' must lie between 0 and 1.")


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)
