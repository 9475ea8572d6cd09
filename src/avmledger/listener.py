"""How long work keeps its caller informed."""

import logging


class Listener:
    """Quiet by default, except that a wait for another program is logged."""

    def progress(self, label: str, done: int, total: int) -> None:
        """Some of a long job is finished."""

    def waiting(self, reason: str) -> None:
        logging.getLogger("avmledger").warning(reason)

    def recorded(self, checkpoint: str) -> None:
        """An entry has landed, whatever happens next."""
