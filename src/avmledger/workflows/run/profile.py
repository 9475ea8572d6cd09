"""What binds a run, and the tolerances of its verdicts: a built-in profile, or a TOML file."""

import math
import tomllib
from pathlib import Path
from typing import Any

from avmledger.errors import InputError
from avmledger.options.plans import read_toml
from avmledger.options.run import RunOptions
from avmledger.wording import nearest

RANGED_STATISTICS = ("median_ratio", "cod", "prd", "prb", "mki", "vei")
_ALWAYS_BINDING = ("coverage", "bounds", "width", "live")
_WITH_CLAIMS = ("availability", "accuracy", "timing", "ratio")
TOPICS = (*_ALWAYS_BINDING, *_WITH_CLAIMS, "fairness")
_OPEN_SHARES = ("confidence", "false_alarm_rate", "group_tolerance")
_SHARES = (
    *("share_margin", "fail_margin", "hold_margin", "max_tail_share", "max_faulty_share"),
    *("max_wide_share", "min_hit_rate", "max_hit_rate_gap", "min_ppe10", "max_right_tail"),
    *("max_median_error", "max_near_share", "max_close_share", "max_market_movement"),
    *("max_score_gap", "max_fairness_gap", "max_change_gap", "max_odd_change", "max_closer_before"),
    "max_trimmed_share",
)


def has_ranges(options: RunOptions) -> bool:
    return bool(options.lower or options.fsd)


def default_profile(options: RunOptions) -> str:
    if not options.valuation:
        return "intervals"
    if options.stratum or options.roll:
        return "residential"
    is_for_lending = (
        options.is_vendor or options.date_columns or options.confidence or options.list_price
    )
    return "lender" if has_ranges(options) or is_for_lending else "residential"


def judges_ratios(options: RunOptions) -> bool:
    return "ratio" in load_profile(options, 0.9)["binding"]


def load_profile(options: RunOptions, level: float) -> dict[str, Any]:
    built_in = tomllib.loads(Path(__file__).with_name("profiles.toml").read_text("utf-8"))
    named, alpha = built_in["profiles"], 1 - level
    default = default_profile(options)
    name = str(options.profile or default)
    if name in named:
        changes = {"base": name}
    elif Path(name).is_file():
        changes = read_toml(Path(name))
    else:
        raise InputError(f"There is no profile or file '{name}': {nearest(name, named)}")
    base = str(changes.pop("base", default))
    if base not in named:
        raise InputError(f"There is no profile '{base}' to be the base: {nearest(base, named)}")
    profile: dict[str, Any] = {
        **built_in["tolerances"],
        "fail_margin": round(min(alpha / 4, 0.025), 10),
        "hold_margin": round(min(alpha / 2, 0.05), 10),
        **named[base],
    }
    for key, value in changes.items():
        if key not in profile:
            raise InputError(f"The profile has no setting '{key}': {nearest(key, profile)}")
        _check(key, value)
    # Whoever sets a range for the ratios means it to count.
    implied = ["ratio"] if changes.keys() & {"target", *RANGED_STATISTICS} else []
    binding = {*_ALWAYS_BINDING, *changes.get("binding", [*profile["binding"], *implied])}
    if options.valuation and not has_ranges(options) and binding.isdisjoint(_WITH_CLAIMS):
        raise InputError(
            f"The profile '{name}' judges only intervals, and these values have none: "
            "give --fsd, or --lower and --upper, or choose the profile lender or residential."
        )
    in_order = [topic for topic in TOPICS if topic in binding]
    if implied and "edition" not in changes:
        profile["edition"] = "own ranges"
    return {**profile, **changes, "binding": in_order, "name": Path(name).name}


def _check(key: str, value: Any) -> None:
    if key == "binding":
        if not isinstance(value, list):
            raise InputError("The profile's 'binding' must be a list, such as [\"accuracy\"].")
        for topic in map(str, value):
            if topic not in TOPICS:
                raise InputError(f"There is no topic '{topic}': {nearest(topic, TOPICS)}")
    elif key == "edition":
        if not isinstance(value, str) or not value.isprintable() or len(value) > 100:
            raise InputError("The profile's 'edition' must be one short line of text.")
    elif key in RANGED_STATISTICS:
        is_pair = isinstance(value, list) and len(value) == 2 and all(map(_is_number, value))
        if not is_pair or value[0] > value[1]:
            raise InputError(f"The profile's '{key}' must be a range, such as [5, 15].")
    elif not _is_number(value) or not 0 <= value < 1e6:
        raise InputError(f"The profile's '{key}' must be a number that is not negative.")
    elif (key in _OPEN_SHARES and not 0 < value < 1) or (key in _SHARES and value > 1):
        raise InputError(f"The profile's '{key}' must lie between 0 and 1.")


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)
