"""Background knowledge, inside a search and on a finished graph."""
