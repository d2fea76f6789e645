"""Everything statistical. Knows nothing of HTTP, Celery or Redis."""

__version__ = "0.2.0"
