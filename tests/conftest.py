import gc
import os
import shutil
import socket
from functools import partial
from pathlib import Path

import pytest

# Before the libraries load: their idle threads would otherwise spin, on a core that others need.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")

from support import run_cli

import avmledger

TESTS = Path(__file__).parent


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("AVMLEDGER_DATA")
    if not folder:
        pytest.skip("set AVMLEDGER_DATA to the folder of public sales files")
    return Path(folder).resolve()


@pytest.fixture(autouse=True, scope="session")
def _offline(tmp_path_factory):
    """No test may reach a dataset's publisher, or the user's own cache or ledger."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # Bound but not listening, so connections are refused.
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("AVMLEDGER_MIRROR", f"http://127.0.0.1:{unused.getsockname()[1]}/")
            patch.setenv("AVMLEDGER_CACHE", str(tmp_path_factory.mktemp("cache")))
            patch.delenv("AVMLEDGER_LEDGER", raising=False)
            yield


@pytest.fixture
def cli(tmp_path):
    """Runs the command line as a real process, in the test's own folder."""
    return partial(run_cli, cwd=tmp_path)


@pytest.fixture
def ledger(tmp_path):
    """The API on the ledger that `cli` uses by default."""
    return avmledger.Ledger(tmp_path / "avmledger.duckdb")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("put chromium on PATH to test pages in a browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_page(browser):
    yield browser.new_page
    for context in browser.contexts:
        context.close()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as failed")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With `--dist loadgroup`, tests that share fixtures share a worker, which makes them once."""
    for item in items:
        folders = (folder for folder in item.path.parents if TESTS in folder.parents)
        shared = [folder for folder in folders if (folder / "conftest.py").exists()]
        group = (shared[-1] if shared else item.path).relative_to(TESTS)
        item.add_marker(pytest.mark.xdist_group(group.as_posix()))


def pytest_collection_finish():
    gc.freeze()  # Each full collection would go through all that the libraries loaded.
    gc.set_threshold(100_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"No skips are allowed: {report.longrepr}"
    return report
