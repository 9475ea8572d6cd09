"""Printed commands survive the shell."""

import json
import subprocess
import sys

import pytest

from avmledger.shell import quote

WORDS = [
    "price",
    "Sale Price",
    "a>1 & b",
    "it's",
    'say "x"',
    "$HOME `id`",
    "%d/%m/%Y",
    "",
    "a,b",
    "é",
]


def test_a_posix_shell_gets_each_word_back():
    echo = f"{sys.executable} -c 'import json, sys; print(json.dumps(sys.argv[1:]))' "
    line = echo + " ".join(quote(word, windows=False) for word in WORDS)
    assert json.loads(subprocess.check_output(line, shell=True)) == WORDS


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("Sale Price", '"Sale Price"'),
        ("type = 'WD'", "\"type = 'WD'\""),
        ('"Lot Area" > 9', '"""Lot Area"" > 9"'),
        ("C:\\My sales\\", '"C:\\My sales\\\\"'),
        ("%d/%m/%Y", '"%d/%m/%Y"'),
        ("a%PATH%", '"a"^%"PATH"^%""'),
    ],
)
def test_windows_gets_double_quotes(word, quoted):
    assert quote(word, windows=True) == quoted
