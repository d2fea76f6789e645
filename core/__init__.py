"""Everything statistical. Knows nothing of HTTP, Celery or Redis."""

import os

__version__ = "0.1.0"

# BLAS threads in several processes fight over the cores, so we spread work ourselves
# (`Context.spread`). BLAS reads these when numpy is first imported.
for _library in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ.setdefault(_library, "1")
