"""`sepset serve`: the supervisor, and its private Redis."""
