"""Who is answered, and what serving does to the ledger and its writers."""

import json
import signal
import socket
import subprocess
import sys
import threading
import time
import webbrowser
from urllib.parse import urlencode, urlsplit

import duckdb
import pytest
from support import COMMAND

from avmledger import InputError

ENDLESS = "select sum(hash(range)) from range(1000000000000)"
HOLD = "import duckdb, sys; db = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"


def test_a_request_without_the_token_or_for_another_host_gets_nothing(served):
    root = f"http://127.0.0.1:{served.port}/"
    wrong = [root, f"{root}runs/1", f"{root}sql.csv?sql=from+sales", served.url[:-2] + "/"]
    answers = [served.ask(url)[:2] for url in [*wrong, f"{root}%C3%A9/", f"{root}x/../"]]
    for host in ("other.example", f"127.0.0.1.other.example:{served.port}", ""):
        answers.append(served.ask(served.url, headers={"Host": host})[:2])
    assert set(answers) == {(403, "Open the whole address that was printed.\n")}
    status, _, answer = served.ask(f"{served.url}find", headers={"Host": "localhost:1"})
    assert status == 200
    assert answer.headers["Referrer-Policy"] == "no-referrer"
    assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
    assert served.ask(served.url, method="POST")[0] == 405


def test_the_browser_is_started_with_a_token_that_works_once(served, monkeypatch):
    opened, is_opened = [], threading.Event()
    monkeypatch.setattr(webbrowser, "open", lambda url: (opened.append(url), is_opened.set()))
    with served.ledger.browse() as server:
        assert is_opened.wait(10) and opened != [server.url]
        assert served.ask(opened[0])[2].url == server.url
        assert served.ask(opened[0])[0] == 403


def test_a_busy_port_or_a_missing_ledger_is_refused(served, ledger):
    for options in ({"port": served.port}, {"port": 70_000}, {"time_limit": 0}):
        with pytest.raises(InputError, match=r"cannot be used|above 0"):
            served.ledger.browse(no_open=True, **options)
    with pytest.raises(InputError, match="no ledger"):
        ledger.browse(no_open=True)


def test_the_command_prints_its_address_and_lets_others_write(own, tmp_path):
    words = [*COMMAND, "browse", "--no-open", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, cwd=tmp_path, **pipes) as process, socket.socket() as slow:
        try:
            own.url = json.loads("".join(process.stdout.readline() for _ in range(4)))["url"]
            assert "<td" not in own.get("sql", sql="from sample_draws")
            own.ledger.sample(2, size=1)
            assert "<td" in own.get("sql", sql="from sample_draws")
            # Ctrl-C must also end a query that is under way, which shows as a held ledger.
            slow.connect(("127.0.0.1", urlsplit(own.url).port))
            address = f"{urlsplit(own.url).path}sql?{urlencode({'sql': ENDLESS})}"
            slow.sendall(f"GET {address} HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())
            with pytest.raises(duckdb.IOException, match="lock"):
                for _ in range(300):
                    time.sleep(0.1)
                    duckdb.connect(own.ledger.file.path).close()
            time.sleep(0.2)
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (130, "Interrupted.\n")


def test_a_request_during_a_write_is_told_so(own):
    words = [sys.executable, "-c", HOLD, own.ledger.file.path]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        status, text, answer = own.ask(f"{own.url}find?q=1")
        assert (status, answer.headers["Refresh"]) == (503, "3")
        assert "The ledger is in use" in text and f"PID {writer.pid}" in text
    assert "Matches for" in own.get("find", q="1")


def test_a_changed_ledger_gets_no_report(own):
    with duckdb.connect(own.ledger.file.path) as client:
        client.execute("update stored_intervals set covered = true")
    assert "has changed since it was sealed" in own.get("runs/2", expect=500)


@pytest.mark.parametrize(
    ("page", "sql", "reason"),
    [
        ("sql", "delete from ledger.stored_sales", "append-only"),
        ("sql", "select 1; select 2", "one query at a time"),
        ("sql.csv", "from glob('*')", "no other file"),
        ("sql", ENDLESS, "time limit of 0.1 s"),
        ("sql.csv", "from range(1000000000000)", "time limit of 0.1 s"),
    ],
)
def test_the_sql_box_has_limits(served, own, page, sql, reason):
    assert reason in (own if "time" in reason else served).get(page, expect=400, sql=sql)
