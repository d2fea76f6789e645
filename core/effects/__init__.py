"""Total effects: what a graph identifies, and how to estimate it."""
