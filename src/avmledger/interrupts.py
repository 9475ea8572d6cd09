"""Ctrl-C. A library may turn it into an error of its own, or swallow it, so it is remembered."""

import signal

EXIT_CODE = 130
pressed = False


def watch() -> None:
    signal.signal(signal.SIGINT, _on_press)


def _on_press(_signal: int, _frame: object) -> None:
    global pressed
    pressed = True
    raise KeyboardInterrupt
