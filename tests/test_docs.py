"""The docs' commands, code and links are real."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from avmledger.cli import new_app

ROOT = Path(__file__).parent.parent
COMMANDS = get_command(new_app()).commands
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def options_of(command):
    return {name for parameter in command.params for name in parameter.opts if name[0] == "-"}


def test_every_command_and_option_of_run_is_listed():
    page = (ROOT / "docs/commands.md").read_text()
    for name in [*COMMANDS, *options_of(COMMANDS["run"])]:
        assert re.search(f"`{name}[` ]", page), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_links_in_a_page_exist(page):
    text = page.read_text().replace("\\\n", " ")
    for name, rest in re.findall(r"(?:^|`)avmledger ([a-z]+)([^`\n#]*)", text, re.MULTILINE):
        if name in COMMANDS:
            assert set(re.findall(r" (--?[a-z][a-z-]*)", rest)) <= options_of(COMMANDS[name])
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_api_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1], {})
    assert "fails" in capsys.readouterr().out
