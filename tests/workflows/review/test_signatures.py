"""Signed sign-offs, with real keys, against a keeper who can rewrite the ledger."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import duckdb
import pytest
from ledger.samples import reseal, unpack_released
from support import ROLES, made_up_sales, strict_json

import avmledger
from avmledger import InputError, LedgerError, openssh
from avmledger.report.page import environment
from avmledger.report.reported_run import ReportedRun
from avmledger.report.snapshot import sealed_snapshot
from avmledger.templating import phrases
from avmledger.workflows.verify.signatures import check_signatures

ROOT = Path(__file__).parents[3]
REVIEWER = "Model risk"
DECISION = {"decision": "reject", "reviewer": REVIEWER, "note": "Für alle."}


def new_key(path, passphrase=""):
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", passphrase, "-f", path], check=True)
    return path


def public(key):
    return key.with_suffix(".pub").read_text()


def checked(ledger, signers):
    with ledger.file.read() as reader:
        return check_signatures(reader, signers)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two runs. Entry 3 is the reviewer's signed rejection of run 1."""
    if not openssh.is_installed():
        pytest.skip("put OpenSSH on PATH to test signatures")
    folder = tmp_path_factory.mktemp("signed")
    own, other = new_key(folder / "own"), new_key(folder / "other")
    (folder / "allowed_signers").write_text(f'"{REVIEWER}" {public(own)}Sales {public(other)}')
    ledger = avmledger.Ledger(folder / "avmledger.duckdb")
    audit = {"method": ["absolute", "log"], "regime": "random", "splits": 1, "jobs": 1}
    ledger.run_all(made_up_sales(80), **ROLES, **audit)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SSH_AUTH_SOCK", raising=False)  # The user's own agent is left alone.
        assert ledger.signoff(1, **DECISION, key=own).startswith("3:")
        yield folder


@pytest.fixture
def signed(folder, ledger):
    shutil.copy(folder / "avmledger.duckdb", ledger.file.path)
    return ledger


def problems(ledger, signers=None):
    """Those of the signatures alone, as if a cheat had mended every digest."""
    found, _ = checked(ledger, signers and signers.read_text())
    return " ".join(map(str, found))


def edit(ledger, sql, *then):
    with duckdb.connect(ledger.file.path) as client:
        client.execute("pragma disable_checkpoint_on_shutdown")
        client.execute(sql)
        for step in then:
            step(client)


def test_a_signature_is_proven_only_against_a_list_of_signers(cli, signed, folder, tmp_path):
    assert "Who signed was not checked" in checked(signed, None)[1][0]
    # As Notepad saves it.
    text = (folder / "allowed_signers").read_text()
    (tmp_path / "signers").write_text(text, "utf-8-sig", newline="\r\n")
    result = strict_json(cli("verify", "--signers", "signers", "--json"))
    listed = subprocess.check_output(["ssh-keygen", "-lf", folder / "own"], text=True)
    assert f"'reject' on run 1 by \"{REVIEWER}\" is signed" in result["notes"][0]
    assert listed.split()[1] in result["notes"][0]
    with pytest.raises(InputError, match="cannot be read"):
        signed.verify(signers="")


def test_the_documented_steps_check_it_without_avmledger(folder, monkeypatch):
    page = (ROOT / "docs/signoff.md").read_text()
    monkeypatch.chdir(folder)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    command = re.search(r"^ssh-keygen .*", page, re.MULTILINE)[0]
    assert subprocess.check_output(command, shell=True, text=True).startswith("Good")
    statement = Path("signoff.json")
    statement.write_text(statement.read_text().replace("reject", "approve"))
    assert subprocess.run(command, shell=True).returncode


@pytest.mark.parametrize(
    "sql",
    [
        "update stored_signoffs set decision = 'approve'",
        "update stored_signoffs set decision = 'approve', "
        "statement = replace(statement, 'reject', 'approve')",
        "update stored_signoffs set reviewer = 'Sales'",
        "update stored_signoffs set signed_at = '2020-01-01T00:00:00'",
        "update stored_signoffs set signing_key = 'SHA256:another'",
        "update stored_signoffs set signature = null, statement = null",
        "update stored_signed_findings set verdict = 'holds'",
    ],
)
def test_a_changed_signoff_fails(signed, sql):
    edit(signed, sql)
    assert problems(signed).startswith("entry 3, stored_signoffs")


def test_a_chain_rewritten_under_a_signature_fails(signed):
    edit(signed, "update stored_datasets set name = 'another'", reseal)
    [problem] = signed.verify().problems
    assert problem.entry_no == 3 and "not what was signed" in problem.detail


def test_a_signature_cannot_move_to_another_run(signed):
    sql = "update stored_signoffs set run_id = 2; update stored_signed_findings set run_id = 2"
    edit(signed, sql)
    assert re.search("on run 2 .* not what was signed", problems(signed))


def test_a_stripped_or_dropped_signature_fails_against_the_signers(signed, folder):
    nulls = "signed_at = null, statement = null, signature = null, signing_key = null"
    edit(signed, f"update stored_signoffs set {nulls}")
    assert "is not signed" in problems(signed, folder / "allowed_signers")
    edit(
        signed,
        "delete from stored_signoffs; delete from stored_signed_findings; "
        "delete from stored_entries where entry_no = 3",
    )
    assert "no sign-off" in problems(signed, folder / "allowed_signers")


def test_a_listed_signer_cannot_sign_under_another_name(signed, folder):
    signed.signoff(1, **DECISION, key=folder / "other")
    assert re.match("entry 4.* does not allow", problems(signed, folder / "allowed_signers"))


def test_a_key_counts_only_between_its_dates(signed, folder, tmp_path):
    for option, is_allowed in (("valid-before", False), ("valid-after", True)):
        line = f'"{REVIEWER}" {option}="20200101" {public(folder / "own")}'
        (tmp_path / "signers").write_text(line)
        assert (problems(signed, tmp_path / "signers") == "") == is_allowed


def test_a_signoff_of_format_1_is_brought_in_by_signing_again(ledger, folder, tmp_path):
    unpack_released(1, ledger)
    assert "is not signed" in problems(ledger, folder / "allowed_signers")
    ledger.signoff(1, **DECISION, key=folder / "own")
    assert problems(ledger, folder / "allowed_signers") == ""


@pytest.mark.usefixtures("folder")
def test_a_signature_of_format_2_still_shows_who_signed(ledger, tmp_path):
    unpack_released(2, ledger)
    key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIy0sClPdwzKjbFg1XT1VK9EoOvObfzhXp9887Ag5LL0"
    (tmp_path / "signers").write_text(f'"Model risk" {key}')
    assert problems(ledger, tmp_path / "signers") == ""


def test_passphrases_and_the_agent_work(folder, tmp_path, monkeypatch):
    key, askpass = new_key(tmp_path / "locked", "open sesame"), tmp_path / "askpass"
    monkeypatch.setenv("SSH_ASKPASS", str(askpass))
    monkeypatch.setenv("SSH_ASKPASS_REQUIRE", "force")
    askpass.write_text("#!/bin/sh\necho wrong\n")
    askpass.chmod(0o700)
    with pytest.raises(InputError, match="could not sign"):
        openssh.sign("text", str(key))
    askpass.write_text("#!/bin/sh\necho open sesame\n")
    fingerprint = openssh.signing_key("text", openssh.sign("text", str(key)))
    assert fingerprint.startswith("SHA256:")
    monkeypatch.chdir(tmp_path)  # A socket's path must be short.
    monkeypatch.setenv("SSH_AUTH_SOCK", "agent")
    with subprocess.Popen(["ssh-agent", "-Da", "agent"], stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            subprocess.run(["ssh-add", "-q", key], check=True)
            key.unlink()
            for given in (f"{key}.pub", f"key::{public(key)}"):
                assert openssh.signing_key("text", openssh.sign("text", given)) == fingerprint
        finally:
            agent.terminate()


def test_a_write_during_the_passphrase_is_signed_too(signed, folder, monkeypatch):
    real, others = openssh.sign, [{"decision": "reject", "reviewer": REVIEWER}]

    def slow(*arguments):
        if others:
            signed.signoff(1, **others.pop())
        return real(*arguments)

    monkeypatch.setattr(openssh, "sign", slow)
    assert signed.signoff(1, **DECISION, key=folder / "own").startswith("5:")
    assert problems(signed, folder / "allowed_signers") == ""
    # Nor can the first signature be played again, to stand as the latest.
    edit(
        signed,
        "update stored_signoffs as new set signed_at = old.signed_at, statement = old.statement, "
        "signature = old.signature, signing_key = old.signing_key "
        "from stored_signoffs as old where old.entry_no = 3 and new.entry_no = 5",
    )
    assert problems(signed).startswith("entry 5")


def test_nothing_is_recorded_without_a_key_or_on_broken_seals(signed, folder):
    with pytest.raises(InputError, match="could not sign"):
        signed.signoff(1, **DECISION, key="")  # As from a variable that is not set.
    edit(signed, "update stored_intervals set covered = true")
    with pytest.raises(LedgerError, match="nothing is signed"):
        signed.signoff(1, **DECISION, key=folder / "own")
    assert len(signed.sql("from signoffs")) == 1


def test_without_openssh_nothing_is_called_good_or_bad(signed, folder, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    assert "could not be checked" in checked(signed, None)[1][0]
    with pytest.raises(InputError, match="install OpenSSH"):
        problems(signed, folder / "allowed_signers")


def test_the_report_shows_a_signature_and_does_not_trust_it(signed):
    with sealed_snapshot(signed.file) as snapshot:
        run = ReportedRun(snapshot, 1)
        html = environment().get_template("run/signoffs.html").render(run=run)
        [row] = run.ask("run/signoffs").rows
    assert "Signed, not checked here" in html and row["signing_key"] in html
    assert "signature not checked here" in phrases.signoffs.in_brief(row)
