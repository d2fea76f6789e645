"""One graph type, and the algorithms on it."""
