"""`browse`: read-only pages over a ledger, for this machine's browser. Only it imports Flask."""
