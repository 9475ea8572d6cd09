"""What a command may write to."""

from pathlib import Path

from avmledger.ledger.store import LedgerFile
from avmledger.options.base import ForceOption
from avmledger.outputs import FileType, check_output


def check_writable(
    ledger: LedgerFile, path: Path, file_type: FileType, options: ForceOption
) -> None:
    """Refuse to write over the ledger, the command's inputs, or a file that was audited."""
    inputs = [Path(given) for given in options.input_files()]
    hashes = []
    if path.is_file() and ledger.exists():
        with ledger.read() as reader:
            hashes = reader.fetch_arrays("runs/audited_files")["sha256"].tolist()
    guarded = {
        "the ledger": [ledger.path, Path(f"{ledger.path.resolve()}.wal")],
        "an input": inputs,
    }
    check_output(path, file_type, guarded, hashes, options.force)
