"""Data files and their cells, knowledge files, and exports."""
