"""Ways to look at a ledger."""
