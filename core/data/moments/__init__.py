"""Rows as a correlation matrix, and what says how far to trust it."""
