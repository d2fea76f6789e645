"""Missing cells and plausible values."""
