"""The store in Redis, and the Celery workers that run what it holds."""

import core  # noqa: F401  # Limits BLAS threads, which must precede the first import of numpy.
