"""Checking a ledger, a report and the fits behind them."""
