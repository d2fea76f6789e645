"""Sampling designs, and the variances that they give."""
