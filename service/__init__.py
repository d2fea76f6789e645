"""The HTTP API, the dashboard, the command line and its supervisor."""

import core  # noqa: F401  # Limits BLAS threads, which must precede the first import of numpy.
