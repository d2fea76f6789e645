"""Independence tests and scores."""
