"""The live ledger's workflows, with their results as frames."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from avmledger.ledger.store import LedgerFile
from avmledger.options.files import FileOptions
from avmledger.options.live import ValueOptions
from avmledger.workflows.live import monitor as monitoring
from avmledger.workflows.live import settle as settling
from avmledger.workflows.live import value as valuing
from avmledger.workflows.query import sql as query

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Monitor:
    run_id: int
    alarm: bool  # Whether one stands, for the whole or for any subgroup.
    coverage: float | None
    months: "DataFrame" = field(repr=False)
    subgroups: "DataFrame" = field(repr=False)
    streams: "DataFrame" = field(repr=False)  # Each CUSUM under the latest calibration.
    summary: dict[str, Any] = field(repr=False)  # All that `monitor --json` prints.


def value(
    file: LedgerFile,
    data: Any,
    run_id: int | None,
    recalibrate: bool,
    model: Any,
    output: str | os.PathLike[str] | None,
    options: dict[str, Any],
) -> "DataFrame":
    from pandas import DataFrame

    valued = valuing.value(
        data,
        ValueOptions.given(options | {"data": data, "recalibrate": recalibrate}),
        file,
        run_id=run_id,
        recalibrate=recalibrate,
        own_model=model,
        output=None if output is None else Path(output),
    )
    return _with_counts(DataFrame(valued.intervals), valued.summary)


def settle(
    file: LedgerFile,
    data: Any,
    run_id: int | None,
    max_age_days: int | None,
    correction: str | None,
    options: dict[str, Any],
) -> "DataFrame":
    given = FileOptions.given(options)
    summary = settling.settle(
        data, given, file, run_id=run_id, max_age_days=max_age_days, correction=correction
    )
    entry = {"run_id": summary["run_id"], "entry_no": summary["entry_no"] or 0}
    del summary["not_scored"]  # The frame has them.
    return _with_counts(query.frame(file, settling.SETTLED_QUERY, entry), summary)


def monitor(file: LedgerFile, run_id: int | None) -> Monitor:
    from pandas import DataFrame

    with file.read() as reader:
        found = monitoring.monitor(reader, run_id)
    months, subgroups, streams = (DataFrame(found[n]) for n in ("months", "subgroups", "streams"))
    return Monitor(
        found["run_id"], found["alarm"], found["coverage"], months, subgroups, streams, found
    )


def _with_counts(frame: "DataFrame", summary: dict[str, Any]) -> "DataFrame":
    frame.attrs.update(summary)
    return frame
