"""The store in Redis, and the Celery workers that run what it holds."""
