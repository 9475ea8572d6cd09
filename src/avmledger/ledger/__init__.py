"""The only code that opens a ledger: append, seal, verify and query."""
