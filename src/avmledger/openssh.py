"""Signatures in OpenSSH's format. As in git, `ssh-keygen` does the work and holds the secrets."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from avmledger.errors import InputError

# A signature that was made for git, or for a file, cannot pass for one of ours.
NAMESPACE = "avmledger-signoff"
_FINGERPRINT = re.compile(r"key (SHA256:\S+)\s*\Z")


def is_installed() -> bool:
    return shutil.which("ssh-keygen") is not None


def sign(message: str, key: str) -> str:
    """`key` is a private key's file or, for a key in the agent, its public file or `key::TEXT`."""
    with _files(message=message, public=key.removeprefix("key::")) as folder:
        path = Path(key).expanduser()
        if key.startswith("key::"):
            source = ["-U", "-f", str(folder / "public")]
        elif path.exists():
            source = ["-f", str(path)]
        else:
            raise InputError(f"There is no key at {path}.")
        # The terminal stays attached, for a passphrase, a PIN or a request to touch the key.
        done = subprocess.run(
            [*_command("sign"), "-q", *source, str(folder / "message")],
            stderr=None if os.isatty(2) else subprocess.PIPE,
            text=True,
            errors="replace",
        )
        if done.returncode:
            reason = " ".join((done.stderr or "").replace("@", "").split()) or "see above"
            raise InputError(f"ssh-keygen could not sign with {key}: {reason.rstrip('.')}.")
        return (folder / "message.sig").read_text("ascii")


def signing_key(message: str, signature: str) -> str | None:
    """The fingerprint of the key that signed this message, whoever's it is, or None if none did."""
    with _files(signature=signature) as folder:
        found = _FINGERPRINT.search(_check("check-novalidate", message, folder))
    return found[1] if found else None


def is_allowed(message: str, signature: str, signers: str, name: str, time: datetime) -> bool:
    """Whether the text of an allowed-signers file lets this key sign as `name` at that time."""
    # Local time, as OpenSSH before 9.1 takes no other.
    options = ["-f", "signers", "-I", name, f"-Overify-time={time.astimezone():%Y%m%d%H%M%S}"]
    with _files(signature=signature, signers=signers) as folder:
        return bool(_check("verify", message, folder, *options))


def _check(action: str, message: str, folder: Path, *options: str) -> str:
    """What ssh-keygen says of a good signature, or nothing."""
    done = subprocess.run(
        [*_command(action), "-s", "signature", *options],
        input=message.encode(),
        capture_output=True,
        cwd=folder,
    )
    return "" if done.returncode else done.stdout.decode(errors="replace")


def _command(action: str) -> list[str]:
    program = shutil.which("ssh-keygen")
    if program is None:
        raise InputError("Signatures need ssh-keygen on the path: install OpenSSH 8.7 or later.")
    return [str(Path(program).absolute()), "-Y", action, "-n", NAMESPACE]


@contextmanager
def _files(**texts: str) -> Iterator[Path]:
    with TemporaryDirectory(prefix="avmledger-") as folder:
        for name, text in texts.items():
            Path(folder, name).write_bytes(text.encode())
        yield Path(folder)
