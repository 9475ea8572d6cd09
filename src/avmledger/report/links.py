"""Where a page's rows lead when `browse` serves it. A filed report leads nowhere."""

from contextvars import ContextVar
from typing import Protocol

from avmledger.ledger.reader import Row


class Links(Protocol):
    def to(self, page: str, /, **values: object) -> str: ...

    def cell(self, row: Row, fields: str) -> str | None: ...


# Templates call it as `served()`. An imported macro would not see a page's own variables.
served: ContextVar[Links | None] = ContextVar("served", default=None)
