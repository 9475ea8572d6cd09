"""The options of `run`, as the command line and the API both give them."""

import dataclasses
import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import Any, Self

from avmledger.data.options import ReadOptions
from avmledger.errors import InputError
from avmledger.wording import nearest

REGIMES = ("random", "date", "forward", "area")
VALUE_BAND = "value_band"
MAX_SPLITS = 10_000
_LEVEL_DECIMALS = 8
_PLURALS = {"features": "feature", "categories": "category"}


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How to read a file. Every command that reads one takes these."""

    target: str | None = None
    id: tuple[str, ...] = ()
    date: str | None = None
    feature: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    category: tuple[str, ...] = ()
    derive: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    join: str | None = None
    on: str | None = None
    min_price: float | None = None
    sale_key: tuple[str, ...] = ()
    sheet: str | None = None
    columns: tuple[str, ...] = ()
    date_format: str | None = None
    decimal: str | None = None
    encoding: str | None = None

    @classmethod
    def given(cls, options: Mapping[str, Any]) -> Self:
        """From keywords. None means the default, and a repeatable option takes one value too."""
        defaults = {field.name: field.default for field in dataclasses.fields(cls)}
        values: dict[str, Any] = {}
        for given_name, value in options.items():
            name = given_name if given_name in defaults else _singular(given_name)
            if name not in defaults:
                raise InputError(f"There is no option '{given_name}': {nearest(name, defaults)}")
            if name == "columns" and isinstance(value, str):
                value = [column.strip() for column in value.split(",")]
            if isinstance(value, os.PathLike | date):
                value = str(value)
            if value is not None:
                values[name] = _several(value) if defaults[name] == () else value
        return cls(**values)

    def for_reading(self, **more: Any) -> ReadOptions:
        shared = {
            field.name: getattr(self, _PLURALS.get(field.name, field.name))
            for field in dataclasses.fields(ReadOptions)
            if hasattr(self, _PLURALS.get(field.name, field.name))
        }
        return ReadOptions(**{**shared, **more})


@dataclass(frozen=True, kw_only=True)
class RunOptions(FileOptions):
    group: tuple[str, ...] = ()
    level: str | float | None = None
    splits: int | None = None
    regime: tuple[str, ...] = ()
    area: str | None = None
    model: tuple[Any, ...] = ()
    method: tuple[str, ...] = ()
    calibrate_by: str | None = None
    tuned: str | int | None = None
    profile: str | None = None

    valuation: tuple[str, ...] = ()
    lower: tuple[str, ...] = ()
    upper: tuple[str, ...] = ()
    fsd: tuple[str, ...] = ()
    fsd_basis: str | None = None
    valued_on: str | None = None
    assessment_level: str | float | None = None
    time_adjust: bool = False
    price_index: str | None = None

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        for regime in self.regime:
            if regime not in REGIMES:
                raise InputError(f"There is no regime '{regime}': {nearest(regime, REGIMES)}")
        if "area" in self.regime and not self.area:
            raise InputError("--regime area needs --area, the column whose areas are held out.")
        if self.splits is not None and not (
            self.splits == int(self.splits) and 1 <= self.splits <= MAX_SPLITS
        ):
            raise InputError(f"--splits must be from 1 to {MAX_SPLITS:,}, not {self.splits}.")
        if self.valuation:
            self._check_supplied()
            return
        supplied_only = ("lower", "upper", "fsd", "fsd_basis", "valued_on", "assessment_level")
        for name in (*supplied_only, "time_adjust", "price_index"):
            if getattr(self, name):
                raise InputError(
                    f"--{name.replace('_', '-')} needs --valuation, the figures to audit."
                )

    def _check_supplied(self) -> None:
        if self.model or self.tuned:
            raise InputError("--valuation audits given figures, so it takes no --model or --tuned.")
        if len(self.lower) != len(self.upper):
            raise InputError("--lower and --upper go together: give both.")
        if self.lower and self.fsd:
            raise InputError("Give the claimed range by --lower and --upper or by --fsd, not both.")
        if len(self.lower or self.fsd) not in (0, len(self.valuation)):
            raise InputError("Give one --fsd, or one --lower and --upper, for each --valuation.")
        if self.lower and self.level is None:
            raise InputError(
                "--lower and --upper need --level, the coverage that the ranges claim: "
                "a range of one FSD either way claims 68%, not 90%."
            )
        if self.fsd_basis and not self.fsd:
            raise InputError("--fsd-basis needs --fsd.")
        if (self.time_adjust or self.price_index) and not self.valued_on:
            raise InputError("A time adjustment needs --valued-on, the date to move prices to.")


def parse_level(given: str | float) -> Fraction:
    """0.9, 90 and 90% all mean nine in ten."""
    level = parse_share(given, "--level")
    is_slip = level < Fraction(1, 10) and not re.match(r"\s*0?[.,]|.*%", str(given))  # 1.5, or 9.
    if is_slip or not 0 < level < 1 or (level * 10**_LEVEL_DECIMALS).denominator != 1:
        raise InputError(
            f"--level must lie between 0 and 1, as 0.9 or 90% does, with at most "
            f"{_LEVEL_DECIMALS} decimals: {given} does not."
        )
    return level


def parse_share(given: str | float, option: str) -> Fraction:
    text = f"{given:.12g}" if isinstance(given, float) else str(given)
    parsed = re.fullmatch(r"\s*(\d{0,9}[.,]?\d{1,20})\s*(%?)\s*", text)
    if parsed is None or (share := Fraction(parsed[1].replace(",", "."))) == 0:
        raise InputError(f"{option} takes a share, such as 0.9 or 90%, not '{given}'.")
    return share / 100 if parsed[2] or share > 1 else share


def parse_group(spec: str) -> tuple[str, list[float] | None]:
    """`COL`, or `COL:1000,2500` with the edges to cut it at."""
    column, colon, tail = spec.rpartition(":")
    if not colon or not re.match(r"\s*[-+.]?\.?\d", tail):
        return spec, None
    try:
        edges = sorted({float(edge) for edge in tail.split(",")})
    except ValueError:
        edges = [math.nan]
    if not all(map(math.isfinite, edges)) or _has_thousands_mark(tail):
        raise InputError(
            f"The edges in '{spec}' must be plain numbers between commas, as in {column}:1000,2500."
        )
    return column, edges


def _has_thousands_mark(edges: str) -> bool:
    """Whether `1,500` is likelier to be one number than two. `80,120` is two."""
    pairs = re.findall(r"(?<![\d.])(\d{1,3})(?=,(\d{3})(?![\d.]))", edges)
    return any(rest[0] == "0" or int(rest) > 20 * int(first) > 0 for first, rest in pairs)


def _singular(name: str) -> str:
    return _PLURALS.get(name, name.removesuffix("s"))


def _several(value: Any) -> tuple[Any, ...]:
    is_many = isinstance(value, list | tuple) or hasattr(value, "tolist")
    return tuple(value) if is_many else (value,)
