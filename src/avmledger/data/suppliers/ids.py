"""Finding our properties among a supplier's ids, however either side writes them."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

import numpy as np

from avmledger.arrays import Ints, Texts
from avmledger.data.cells import shown
from avmledger.errors import InputError

UNKNOWN, _SHARED = -1, -2
# Of the ids on the side that has fewer. A supplier that leaves homes out still matches all its own.
LEAST_MATCHED = 0.25
_PUNCTUATION = re.compile(r"(?:[^\w\0]|_)+")
_LEADING_ZEROS = re.compile(r"0(?<!\d0)0*(?=\d)")


class PropertyIndex:
    """The properties of the sales, or of a roll, numbered from 0."""

    def __init__(self, ids: Texts, owner: str = "the sales") -> None:
        self._owner = owner
        self._whose = owner + ("'" if owner.endswith("s") else "'s")
        self._ids, self.of_rows = _distinct(ids)
        self._numbers = cache(self._numbers_by)

    def __len__(self) -> int:
        return len(self._ids)

    def find(self, ids: Texts, title: str) -> Ints:
        """The property that each id means, or UNKNOWN. The strictest reading that fits it wins."""
        theirs, positions = _distinct(ids)
        found = np.full(len(theirs), UNKNOWN)
        for form in (list, _by_parts, _run_together):
            rest = np.flatnonzero(found == UNKNOWN)
            if len(rest) == 0:
                break
            numbers, keys = self._numbers(form), form([theirs[i] for i in rest.tolist()])
            found[rest] = [numbers.get(key, UNKNOWN) for key in keys]
            new = rest[found[rest] >= 0]
            if form is _run_together and 0 < len(new) <= len(theirs) - len(rest):
                # The files punctuate alike, so 12-345 is not 123-45.
                mine = _by_parts([self._ids[i] for i in found[new]])
                pairs = zip(mine, _by_parts([theirs[i] for i in new]), strict=True)
                found[new[["-" in one and "-" in other for one, other in pairs]]] = UNKNOWN
            for i in np.flatnonzero(found == _SHARED)[:1]:
                [key], ours = form([theirs[i]]), zip(self._ids, form(self._ids), strict=True)
                one, other, *_ = (shown(given) for given, its_key in ours if its_key == key)
                raise InputError(
                    f"The id {shown(theirs[i])} in {title} could be {self._whose} {one} or "
                    f"{other}: write the ids alike in both files."
                )
        self._check(theirs, found, title)
        return np.asarray(np.append(found, UNKNOWN)[positions])

    def _numbers_by(self, form: Callable[[list[str]], list[str]]) -> dict[str, int]:
        keys = form(self._ids)
        numbers = dict(zip(keys, range(len(keys)), strict=True))
        if len(numbers) < len(keys):
            numbers |= {key: _SHARED for i, key in enumerate(keys) if numbers[key] != i}
        numbers.pop("", None)
        return numbers

    def _check(self, theirs: list[str], found: Ints, title: str) -> None:
        uses = np.bincount(found[found >= 0], minlength=1)
        if uses.max() > 1:
            one, other, *_ = (shown(theirs[i]) for i in np.flatnonzero(found == uses.argmax()))
            raise InputError(
                f"The ids {one} and {other} in {title} could both be {self._whose} "
                f"{shown(self._ids[uses.argmax()])}: write the ids alike in both files."
            )
        if not theirs or not self._ids:
            raise InputError(f"There are no ids in {self._owner if theirs else title}: check `id`.")
        if uses.sum() < LEAST_MATCHED * min(len(theirs), len(self)):
            raise InputError(
                f"Only {uses.sum():,} of the {len(theirs):,} ids in {title} are among "
                f"{self._whose} {len(self):,}. It has ids such as {shown(theirs[found.argmin()])}, "
                f"and {self._owner} such as {shown(self._ids[0])}: check `id`, and that the file "
                "is for these sales."
            )


def _distinct(ids: Texts) -> tuple[list[str], Ints]:
    """The ids, each once, and each row's position among them, or -1 if it has none."""
    rows = ids.tolist()
    distinct = [given for given in dict.fromkeys(rows) if given is not None]
    if len(distinct) == len(rows):
        return distinct, np.arange(len(rows))
    positions = {given: position for position, given in enumerate(distinct)}
    return distinct, np.array([positions.get(given, -1) for given in rows])


def _by_parts(ids: list[str]) -> list[str]:
    """`R 012.05` as `r-12-5`."""
    return [key.strip("-") for key in _plain(ids, "-")]


def _run_together(ids: list[str]) -> list[str]:
    """`R 012.05` as `r1205`."""
    return _plain(ids, "")


def _plain(ids: list[str], separator: str) -> list[str]:
    # One pass over the lot is several times quicker than one for each.
    text = unicodedata.normalize("NFKC", "\0".join(given.replace("\0", "") for given in ids))
    return _LEADING_ZEROS.sub("", _PUNCTUATION.sub(separator, text.casefold())).split("\0")
