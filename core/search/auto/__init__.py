"""How `auto` adapts a test or a score to the data."""
