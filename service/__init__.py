"""The HTTP API, the dashboard, the command line and its supervisor."""
