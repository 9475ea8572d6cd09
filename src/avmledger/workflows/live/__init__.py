"""The live ledger: issue intervals now, settle them against sales, and watch their coverage."""
