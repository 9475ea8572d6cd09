"""The digest of one column's values, as docs/format.md specifies it."""

import hashlib

import numpy as np

from avmledger.arrays import Flags

ENCODINGS = {
    "boolean": "u1",
    "utinyint": "u1",
    "integer": "<i4",
    "bigint": "<i8",
    "double": "<f8",
    "date": "<i4",
}
_VALUES_IN_CACHE = 65_536


class ColumnDigest:
    """One column's digest. How its rows are cut into batches makes no difference."""

    def __init__(self, sql_type: str) -> None:
        self._type = sql_type
        self._null_rows = hashlib.sha256()
        self._lengths = hashlib.sha256()
        self._values = hashlib.sha256()
        self._n_rows = 0

    def update(self, values: np.ndarray, nulls: Flags | None) -> None:
        n_rows = len(values)
        if nulls is not None and nulls.any():
            self._null_rows.update((np.flatnonzero(nulls) + self._n_rows).astype("<i8").data)
            values = values[~nulls]
        self._n_rows += n_rows
        if self._type == "varchar":
            texts = values.tolist()
            self._lengths.update(np.fromiter(map(len, texts), "<i8", len(texts)).data)
            self._values.update("".join(texts).encode())
        elif self._type == "double":
            for start in range(0, len(values), _VALUES_IN_CACHE):
                # Adding zero turns −0.0 into 0.0: a database may store either for the other.
                block = values[start : start + _VALUES_IN_CACHE] + 0.0
                self._values.update(block.astype("<f8", copy=False).data)
        else:
            if self._type == "date":
                values = values.astype("datetime64[D]", copy=False).view(np.int64)
            self._values.update(np.ascontiguousarray(values, ENCODINGS[self._type]).data)

    def hexdigest(self) -> str:
        streams = self._null_rows.digest() + self._lengths.digest() + self._values.digest()
        return hashlib.sha256(streams).hexdigest()
