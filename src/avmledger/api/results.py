"""A recorded run, with its views as frames."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from avmledger.ledger.store import LedgerFile
from avmledger.workflows.query import explain
from avmledger.workflows.query import sql as query

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class Run:
    """Each frame is read from the ledger's view of the same name when it is asked for."""

    file: LedgerFile
    run_id: int
    is_new: bool  # False if the ledger already held an identical run.

    def __repr__(self) -> str:
        return f"<Run {self.run_id} in {self.file.path}>"

    @property
    def checkpoint(self) -> str:
        with self.file.read() as reader:
            return str(
                reader.value(
                    "select checkpoint from runs inner join entries using (entry_no) "
                    "where run_id = ?",
                    [self.run_id],
                )
            )

    @property
    def summary(self) -> "DataFrame":
        return self._view("run_summary", "regime, metric")

    @property
    def split_metrics(self) -> "DataFrame":
        return self._view("split_metrics", "split_no")

    @property
    def subgroup_metrics(self) -> "DataFrame":
        return self._view("subgroup_metrics", "regime, subgroup_no")

    @property
    def findings(self) -> "DataFrame":
        return self._view("findings", "topic, regime, subgroup_no, statistic")

    @property
    def intervals(self) -> "DataFrame":
        return self._view("intervals", "split_no, sale_no")

    @property
    def ratio_study(self) -> "DataFrame":
        """For the split that the verdicts come from. Query the view for the others."""
        return self._view("ratio_table('split')", "subgroup_no, statistic")

    def sql(self, sql: str, parameters: Any = None) -> "DataFrame":
        """A query over the whole ledger."""
        return query.frame(self.file, sql, parameters)

    def explain(self, property_id: object, split: int | None = None) -> dict[str, Any]:
        with self.file.read() as reader:
            return explain.explain(reader, str(property_id), self.run_id, split)

    def report(self, path: str | os.PathLike[str]) -> Path:
        return write_report(self.file, [self.run_id], Path(path))

    def _view(self, name: str, order: str) -> "DataFrame":
        return self.sql(f"select * from {name} where run_id = {self.run_id} order by {order}")


def write_report(file: LedgerFile, run_ids: Sequence[int], path: Path) -> Path:
    from avmledger.report import write

    query.check_writable(file, path)
    write.write_report(file, run_ids, path)
    return path
