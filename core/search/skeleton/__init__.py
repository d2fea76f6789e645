"""The adjacency search that PC and its relatives share."""
