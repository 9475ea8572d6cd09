"""Failures that a user can act on. Each message is a whole sentence."""


class AvmledgerError(Exception):
    """Base of every failure that avmledger reports without a traceback."""

    exit_code = 3


class InputError(AvmledgerError, ValueError):
    """A file, option or query cannot be used as given."""

    exit_code = 2


class LedgerError(AvmledgerError):
    """The ledger or the machine got in the way."""
