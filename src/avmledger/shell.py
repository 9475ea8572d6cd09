"""Commands for a person to copy, quoted so that sh, cmd.exe and PowerShell all take them."""

import os
import re
import shlex

_BARE = re.compile(r"[\w./:=+-]+%?")
# Between double quotes, only these mean something to one of the shells.
_ACTIVE = re.compile(r'["$`\\!\n“”„]|%.+%')


def command_line(*words: object, windows: bool = os.name == "nt") -> str:
    return " ".join(["avmledger", *(quote(str(word), windows) for word in words)])


def quote(word: str, windows: bool = os.name == "nt") -> str:
    """A word that no quoting serves everywhere is quoted for sh or, on `windows`, for cmd.exe."""
    if _BARE.fullmatch(word):
        return word
    if not _ACTIVE.search(word):
        return f'"{word}"'
    if not windows:
        return shlex.quote(word)
    # A name between percent signs is expanded even in quotes, so each sign goes outside them.
    pieces = word.split("%") if re.search(r"%\w{2,}(:.*)?%", word) else [word]
    return "^%".join(map(_in_windows_quotes, pieces))


def _in_windows_quotes(text: str) -> str:
    """A quote is doubled, and so are the backslashes before one."""
    return '"' + re.sub(r'(\\+)("|\Z)', r"\1\1\2", text).replace('"', '""') + '"'
