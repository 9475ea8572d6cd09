"""For mypy, which `make lint` runs on this file. An ignore that is not needed fails there."""

import avmledger


def calls(ledger: avmledger.Ledger) -> avmledger.Run:
    ledger.run("sales.csv", tagret="price")  # type: ignore[call-arg]
    ledger.check(1, strict="yes")  # type: ignore[arg-type]
    avmledger.compare(splits=10)  # type: ignore[call-arg]
    return avmledger.run("sales.csv", target="price", id=["block", "lot"], group="zone", level=0.9)
