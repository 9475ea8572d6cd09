"""The process: its settings, and its exit on Ctrl-C at any moment."""

import gc
import io
import os
import signal
import sys

from avmledger import interrupts


def main() -> None:
    interrupts.watch()
    # Fits run side by side on one thread each, so a pool of BLAS threads would only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Looking for cycles often, and again at exit, would take a tenth of a small audit's time.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        from avmledger.cli import new_app

        # Windows would otherwise expand % and * in a date format, a level or a query.
        new_app(*sys.argv[1:2])(prog_name="avmledger", windows_expand_args=False)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The outcome is settled and has been said.
        gc.freeze()
        if interrupts.pressed:
            sys.exit(interrupts.EXIT_CODE)


if __name__ == "__main__":
    main()
