"""Finding our properties among a supplier's ids, however either side writes them."""

import re
import unicodedata
from collections import defaultdict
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

    _ADVICE = "write the ids alike in both files"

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
        found = self._search(theirs, title)
        self._check(theirs, found, title)
        return np.asarray(np.append(found, UNKNOWN)[positions])

    def _search(self, theirs: list[str], title: str) -> Ints:
        found = np.full(len(theirs), UNKNOWN)
        for form in (list, _by_parts, _run_together):
            rest = np.flatnonzero(found == UNKNOWN)
            if len(rest) == 0:
                break
            numbers, keys = self._numbers(form), form([theirs[i] for i in rest.tolist()])
            found[rest] = [numbers.get(key, UNKNOWN) for key in keys]
            if form is _run_together:
                self._tell_apart(theirs, found, rest)
            for i in np.flatnonzero(found == _SHARED)[:1]:
                [key], ours = form([theirs[i]]), zip(self._ids, form(self._ids), strict=True)
                one, other, *_ = (shown(given) for given, its_key in ours if its_key == key)
                raise InputError(
                    f"The id {shown(theirs[i])} in {title} could be {self._whose} {one} or "
                    f"{other}: {self._ADVICE}."
                )
        uses = np.bincount(found[found >= 0], minlength=1)
        if uses.max() > 1:
            one, other, *_ = (shown(theirs[i]) for i in np.flatnonzero(found == uses.argmax()))
            raise InputError(
                f"The ids {one} and {other} in {title} could both be {self._whose} "
                f"{shown(self._ids[uses.argmax()])}: {self._ADVICE}."
            )
        return found

    def _tell_apart(self, theirs: list[str], found: Ints, rest: Ints) -> None:
        """If the files punctuate alike, 12-345 is not 123-45. `rest` were tried run together."""
        new = rest[found[rest] >= 0]
        if 0 < len(new) <= len(theirs) - len(rest):
            mine = _by_parts([self._ids[i] for i in found[new]])
            pairs = zip(mine, _by_parts([theirs[i] for i in new]), strict=True)
            found[new[["-" in one and "-" in other for one, other in pairs]]] = UNKNOWN

    def _numbers_by(self, form: Callable[[list[str]], list[str]]) -> dict[str, int]:
        keys = form(self._ids)
        numbers = dict(zip(keys, range(len(keys)), strict=True))
        if len(numbers) < len(keys):
            numbers |= {key: _SHARED for i, key in enumerate(keys) if numbers[key] != i}
        numbers.pop("", None)
        return numbers

    def _check(self, theirs: list[str], found: Ints, title: str) -> None:
        n_matched = np.count_nonzero(found >= 0)
        if not theirs or not self._ids:
            raise InputError(f"There are no ids in {self._owner if theirs else title}: check `id`.")
        if n_matched < LEAST_MATCHED * min(len(theirs), len(self)):
            raise InputError(
                f"Only {n_matched:,} of the {len(theirs):,} ids in {title} are among "
                f"{self._whose} {len(self):,}. It has ids such as {shown(theirs[found.argmin()])}, "
                f"and {self._owner} such as {shown(self._ids[0])}: check `id`, and that the file "
                "is for these sales."
            )


class KnownIds(PropertyIndex):
    """Ids gathered from many files, of which a later file may have all or none."""

    _ADVICE = "write each id exactly as the one that it means, or leave it out with --where"

    def respellings(self, ids: list[str], title: str) -> dict[str, str]:
        """The known id that each means, for those that are written otherwise."""
        theirs = list(dict.fromkeys(ids))
        if not (theirs and self._ids):
            return {}
        pairs = zip(theirs, self._search(theirs, title).tolist(), strict=True)
        return {given: self._ids[i] for given, i in pairs if i >= 0 and self._ids[i] != given}

    def _tell_apart(self, theirs: list[str], found: Ints, rest: Ints) -> None:
        """The share of close matches cannot alone show how a file punctuates: it may have only new
        properties, and the known ids come in several styles. So the number of parts counts too."""
        new = rest[found[rest] != UNKNOWN].tolist()
        if not new:
            return
        alike, mine, cuts = defaultdict(list), _cuts(self._ids), _cuts(theirs)
        for i, key in enumerate(_run_together(self._ids)):
            alike[key].append(i)
        usual = set(cuts) if len(new) <= len(theirs) - len(rest) else set()
        for i, key in zip(new, _run_together([theirs[i] for i in new]), strict=True):
            apart = (usual | {cuts[i]}) - {0} if cuts[i] else set()
            meant = [known for known in alike[key] if mine[known] not in apart]
            found[i] = _SHARED if len(meant) > 1 else next(iter(meant), UNKNOWN)


def _cuts(ids: list[str]) -> list[int]:
    return [key.count("-") for key in _by_parts(ids)]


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
