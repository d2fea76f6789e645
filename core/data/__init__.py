"""Files to tables, and tables to checked sufficient statistics."""
