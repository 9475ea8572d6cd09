"""The server: on the loopback address, in a thread of its own."""

import atexit
import socket
import threading
import webbrowser
from typing import Self

from werkzeug.serving import WSGIRequestHandler, make_server

from avmledger.browse.app import new_app
from avmledger.browse.gate import Gate
from avmledger.browse.site import Site
from avmledger.errors import InputError
from avmledger.ledger.store import LedgerFile
from avmledger.options.ledger import BrowseOptions

_LOOPBACK = "127.0.0.1"


class _Unlogged(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: object) -> None:
        """Every address holds the token."""


class Server:
    """Serves a ledger at `url` until it is closed, or its `with` block or the program ends."""

    def __init__(self, options: BrowseOptions, ledger: LedgerFile) -> None:
        if not (options.time_limit or 0) > 0:
            raise InputError("--time-limit takes a number of seconds above 0.")
        with ledger.read():  # A file that is no ledger is refused now, and not page by page.
            pass
        self._site = Site(ledger.path, options.time_limit or 0)
        gate = Gate(new_app(self._site))
        # Werkzeug would exit the process if it could not have the port.
        with _listening(options.port or 0) as listener:
            self.port: int = listener.getsockname()[1]
            self._server = make_server(
                _LOOPBACK, self.port, gate, True, request_handler=_Unlogged, fd=listener.fileno()
            )
        self.url = f"http://{_LOOPBACK}:{self.port}/{gate.token}/"
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.1], daemon=True)
        self._thread.start()
        atexit.register(self.close)
        if not options.no_open:
            launch = f"http://{_LOOPBACK}:{self.port}/{gate.launch_token}/"
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[launch], daemon=True).start()

    def __repr__(self) -> str:
        return f"Server({self.url!r})"

    def wait(self) -> None:
        """Until Ctrl-C, which on Windows would not end one long wait."""
        while self._thread.is_alive():
            self._thread.join(0.5)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._server.shutdown()
        self._site.ledger.close()
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Port {port} cannot be used ({error}): leave --port out, and a free one is taken."
        ) from error
