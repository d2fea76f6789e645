"""Analyses: plain functions from a request model to a result model."""
