"""How cells look. A verdict is always a word too, so its colour is not needed to read it."""

from typing import Any

STYLES: dict[str | None, dict[str, Any]] = {
    None: {},
    "title": {"bold": True, "font_size": 14, "border": 0},
    "subtitle": {"font_color": "#555555", "border": 0},
    "note": {"font_color": "#444444", "text_wrap": True, "border": 0},
    "heading": {"bold": True, "bg_color": "#1F3A5F", "font_color": "#FFFFFF", "text_wrap": True},
    "lead": {"bold": True},
    "link": {"font_color": "#0B57A4", "underline": 1},
    "fails": {"bold": True, "bg_color": "#FBE3E0", "font_color": "#9C1C10"},
    "unclear": {"bg_color": "#FFF3D1", "font_color": "#6B4E00"},
    "holds": {"bg_color": "#E2F1E6", "font_color": "#175C2C"},
}
EVERY_CELL = {"valign": "top", "border": 1, "border_color": "#D0D5DB"}
