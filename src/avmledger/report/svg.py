"""Altair charts as small, static SVG that is the same on every machine."""

import re
from collections.abc import Callable
from typing import Any

Drawing = Callable[..., Any]  # Makes an Altair chart, given its `width` in pixels.

WIDE = 860
NARROW = 340
INK = "#1b2430"
MUTED = "#566070"
PALE = "#d5dfeb"
BLUE = "#1f5a96"
RED = "#b3261e"
VERDICT_COLOURS = {"fails": RED, "unclear": "#8a6100", "holds": BLUE}
VERDICT_SHAPES = {"fails": "diamond", "unclear": "square", "holds": "circle"}

# vl-convert carries this font, so that text measures the same everywhere. The CSS names the rest.
_FONT = "Liberation Sans"
_CONFIG = {
    "aria": False,
    "font": _FONT,
    "background": None,
    "view": {"stroke": None},
    "text": {"fontSize": 12, "color": INK},
    "legend": {"disable": True},
    "axis": {
        "labelFontSize": 12,
        "labelColor": MUTED,
        "labelSeparation": 6,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titleColor": MUTED,
        "titlePadding": 8,
        "gridColor": "#e8ebef",
        "domainColor": "#aab2bd",
        "tickColor": "#aab2bd",
    },
}
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_TAG = re.compile(r"<[^>]*>")
_UNUSED_PATH = re.compile(r'<path class="(?:background|foreground)"[^>]*/>')
_UNUSED_ATTRIBUTE = re.compile(
    r' (?:class|role|aria-\w+|pointer-events|font-family|xmlns[:\w]*|version)="[^"]*"| opacity="1"'
)
_LONG_NUMBER = re.compile(r"-?\d+\.\d{2,}(?:e-\d+)?")


def framed(chart: Any, width: int, height: int, left: int = 62, bottom: int = 44) -> Any:
    """Fit a chart to `width`, with fixed margins: measured ones would depend on the fonts."""
    margins = {"left": left, "right": 16, "top": 12, "bottom": bottom}
    return chart.properties(
        width=width - left - margins["right"], height=height, padding=margins, autosize="none"
    )


def svg(drawing: Drawing, width: int) -> str:
    import vl_convert
    from altair.utils.schemapi import debug_mode

    with debug_mode(False):  # Checking against Vega-Lite's schema takes longer than drawing.
        spec = drawing(width=width).to_dict(validate=False)
    drawn = vl_convert.vegalite_to_svg(_as_xml(spec) | {"config": _CONFIG}, allowed_base_urls=[])
    # Vega escapes text, and only the tags around it are rewritten.
    return _TAG.sub(_trimmed, _UNUSED_PATH.sub("", drawn))


def _as_xml(spec: Any) -> Any:
    """A character that XML forbids makes vl-convert abort the whole process."""
    if isinstance(spec, dict):
        return {key: _as_xml(value) for key, value in spec.items()}
    if isinstance(spec, list):
        return [*map(_as_xml, spec)]
    return _NOT_XML.sub("\ufffd", spec) if isinstance(spec, str) else spec


def _trimmed(tag: re.Match[str]) -> str:
    bare = _UNUSED_ATTRIBUTE.sub("", tag[0])
    return _LONG_NUMBER.sub(lambda number: f"{round(float(number[0]), 1):zg}", bare)
