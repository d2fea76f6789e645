"""Partially directed graphs: DAGs, CPDAGs and MPDAGs."""
