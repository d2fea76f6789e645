"""The Pydantic vocabulary: inputs, methods, knowledge, graphs and results."""
