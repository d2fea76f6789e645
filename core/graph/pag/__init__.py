"""Partial ancestral graphs, whose edges have a mark at each end."""
