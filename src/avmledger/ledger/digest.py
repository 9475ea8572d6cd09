"""The digests that seal an entry, as docs/format.md specifies them."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

NO_PREVIOUS_DIGEST = "0" * 64
ENTRY_FIELDS = ("entry_no", "kind", "recorded_at", "recorded_by", "manifest", "previous_digest")


def canonical_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False)


def json_digest(value: Any) -> str:
    return hashlib.sha256(canonical_json(value).encode()).hexdigest()


def entry_digest(entry: Mapping[str, Any]) -> str:
    fields = {name: entry[name] for name in ENTRY_FIELDS}
    return json_digest(
        {**fields, "recorded_at": entry["recorded_at"].isoformat("T", "microseconds")}
    )
