"""What lets a report be checked years later: its stamp, its digests and its seal in the ledger."""
