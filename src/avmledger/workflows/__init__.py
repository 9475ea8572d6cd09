"""Each workflow joins data, audit and ledger to do what one command does."""
