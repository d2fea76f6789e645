"""`sepset run`: one analysis in this process, with no server."""
