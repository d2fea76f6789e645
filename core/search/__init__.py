"""PC, GES and the order search, each written once against a test or a score."""
