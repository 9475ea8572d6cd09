"""What a command may write to."""

from pathlib import Path

from avmledger.ledger.store import LedgerFile
from avmledger.options.base import Options, declared
from avmledger.outputs import check_output

_OUTPUTS = ("report", "output", "path")


def check_writable(ledger: LedgerFile, path: Path, options: Options) -> None:
    """Refuse to write over the ledger, the command's inputs, or a file that was audited."""
    inputs = [
        getattr(options, name)
        for name, option in declared(type(options)).items()
        if option.kind.is_path and name not in _OUTPUTS
    ]
    check_output(path, ledger.path, inputs)
    if path.is_file() and ledger.exists():
        with ledger.read() as reader:
            hashes = reader.fetch_arrays("runs/audited_files")["sha256"].tolist()
        check_output(path, ledger.path, input_hashes=hashes)
