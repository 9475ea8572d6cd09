"""The grammar of one written number: signs, marks, currencies, multipliers and units."""

import re
from typing import NamedTuple

_CURRENCY_SIGNS = "$€£¥₹₩₪₺₽฿₫₱₦₴"
# ISO 4217's codes, with those withdrawn that old registers hold, and then other usual words.
_CURRENCY_WORDS = frozenset(
    """aed afn all amd ang aoa ars aud awg azn bam bbd bdt bgn bhd bif bmd bnd bob bov brl bsd btn
    bwp byn bzd cad cdf che chf chw clf clp cny cop cou crc cuc cup cve czk djf dkk dop dzd egp ern
    etb eur fjd fkp gbp gel ghs gip gmd gnf gtq gyd hkd hnl htg huf idr ils inr iqd irr isk jmd jod
    jpy kes kgs khr kmf kpw krw kwd kyd kzt lak lbp lkr lrd lsl lyd mad mdl mga mkd mmk mnt mop mru
    mur mvr mwk mxn mxv myr mzn nad ngn nio nok npr nzd omr pab pen pgk php pkr pln pyg qar ron rsd
    rub rwf sar sbd scr sdg sek sgd shp sle sll sos srd ssp stn svc syp szl thb tjs tmt tnd top try
    ttd twd tzs uah ugx usd usn uyi uyu uyw uzs ved ves vnd vuv wst xaf xcd xcg xof xpf yer zar zmw
    zwg zwl ats bef byr cyp dem eek esp fim frf grd hrk iep itl ltl luf lvl mtl nlg pte sit skk trl
    euro euros rmb ntd uf tl kr zł kč fr rs rm rp ksh руб 元 円 원""".split()  # noqa: SIM905
)
_SAME_UNIT = {
    **dict.fromkeys(["usd", "us$"], "$"),
    **dict.fromkeys(["eur", "euro", "euros"], "€"),
    "gbp": "£",
    **dict.fromkeys(["m2", "㎡", "sqm", "qm", "mq"], "m²"),
    **dict.fromkeys(["sqft", "ft2", "ft²", "sf"], "sq ft"),
}
_POWERS = {
    "%": -2,
    **dict.fromkeys(["k", "thousand", "tsd"], 3),
    **dict.fromkeys(["万", "萬", "만"], 4),
    **dict.fromkeys(["lakh", "lakhs", "lac", "lacs"], 5),
    **dict.fromkeys(["million", "mn", "mio", "mln"], 6),
    **dict.fromkeys(["crore", "crores", "cr"], 7),
    **dict.fromkeys(["億", "亿", "억"], 8),
    **dict.fromkeys(["billion", "bn", "arab"], 9),
}
# Not NFKC, which would turn 10² into 102.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−’\u00a0\u202f\u2009\u3000￥￡", "-'    ¥£"
)
_SWAP_MARKS = str.maketrans(".,", ",.")
_DROP_GROUPING = str.maketrans("", "", ", '")
_LONGEST = 80

_CELL = re.compile(
    rf"""(?P<sign>[-+]?)
    (?P<before>[a-z]{{0,3}}[{_CURRENCY_SIGNS}]|[^\W\d_]{{1,5}}\.?|)\ *
    (?P<late_sign>-?)
    (?P<digits>[.,]?\d(?:[\d.,'\ ]*\d)?)(?:[.,][-–]{{0,2}})?
    (?:e(?P<exponent>[-+]?\d{{1,3}}))?
    (?P<plus>\+?)\ *
    (?P<after>(?:[^\W\d_]|[%°㎡{_CURRENCY_SIGNS}])\D{{0,15}}?(?:(?<=[mt])[23])?|)""",
    re.VERBOSE,
)
_UNGROUPED = re.compile(r"\d*(\.\d+)?")
_GROUPED = re.compile(r"[1-9](\d{0,2}([, '])\d{3}(\2\d{3})*|\d?(,\d\d)+,\d{3})(\.\d+)?")


class Numeral(NamedTuple):
    """A cell's value under each decimal mark, or None where that mark cannot be meant."""

    with_point: float | None
    with_comma: float | None
    currency: str
    unit: str
    power: int  # Of ten, from a multiplier or a percent sign. The values include it.

    @property
    def is_ambiguous(self) -> bool:
        return self.mark is None and self.with_point != self.with_comma

    @property
    def mark(self) -> str | None:
        """The decimal mark that this cell proves, if any."""
        return "." if self.with_comma is None else "," if self.with_point is None else None

    def value(self, mark: str) -> float | None:
        return self.with_point if (self.mark or mark) == "." else self.with_comma


def parse_numeral(cell: str, *, is_amount: bool = False) -> Numeral | None:
    """In an amount, `1.2m` is millions and `250000+` is no figure. Elsewhere `5+` is 5."""
    if len(cell) > _LONGEST:
        return None
    text = (cell if cell.isascii() else cell.translate(_TO_ASCII)).strip().lower()
    in_brackets = text.startswith("(") and text.endswith(")")
    match = _CELL.fullmatch(text[1:-1].strip() if in_brackets else text)
    if not match or (match["plus"] and is_amount):
        return None
    signs = match["sign"] + match["late_sign"] + "-" * in_brackets
    before = _canonical(match["before"])
    if len(signs) > 1 or (before and not _is_currency(before)):
        return None
    power, after = _split_multiplier(match["after"], is_money=is_amount or bool(before))
    if before and after != before and _is_currency(after):
        before, after = f"{before} {after}", ""
    currency, unit = (after, "") if _is_currency(after) else (before, after)

    digits, may_group = match["digits"], match["exponent"] is None
    exponent = int(match["exponent"] or 0) + power
    with_point, with_comma = (
        float(f"{signs}{spelling.translate(_DROP_GROUPING)}e{exponent}")
        if _UNGROUPED.fullmatch(spelling) or (may_group and _GROUPED.fullmatch(spelling))
        else None
        for spelling in (digits, digits.translate(_SWAP_MARKS))
    )
    if with_point is None and with_comma is None:
        return None
    return Numeral(with_point, with_comma, currency, unit, power)


def _split_multiplier(suffix: str, *, is_money: bool) -> tuple[int, str]:
    if not suffix:
        return 0, ""
    for word, power in (_POWERS | {"m": 6} if is_money else _POWERS).items():
        if suffix.startswith(word):
            rest = _canonical(suffix.removeprefix(word))
            if not rest or (_is_currency(rest) and not _is_currency(_canonical(suffix))):
                return power, rest
    return 0, _canonical(suffix)


def _canonical(affix: str) -> str:
    bare = affix.replace(".", "").replace(" ", "")
    return _SAME_UNIT.get(bare, bare)


def _is_currency(affix: str) -> bool:
    return affix in _CURRENCY_WORDS or (
        0 < len(affix) <= 4 and affix[-1] in _CURRENCY_SIGNS and affix[:-1] not in {*_POWERS, "m"}
    )
