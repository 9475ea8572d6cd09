"""How long work keeps its caller informed."""

import logging


class Listener:
    """Quiet by default, except that waits and remarks are logged."""

    def progress(self, label: str, done: int, total: int) -> None:
        """Some of a long job is finished."""

    def waiting(self, reason: str) -> None:
        self.remark(reason)

    def remark(self, text: str) -> None:
        """Something that the caller should know, but that does not stop the work."""
        logging.getLogger("avmledger").warning(text)

    def recorded(self, checkpoint: str) -> None:
        """An entry has landed, whatever happens next."""
