"""The Python client of sepset, a REST service for causal discovery.

with sepset.local() as api:
    found = api.discover(frame, "boss")
"""

from sepset import models
from sepset._async import AsyncClient
from sepset._local import local
from sepset._sync import Client
from sepset.errors import (
    InvalidInput,
    JobCancelled,
    JobFailed,
    NotAllowed,
    NotFound,
    SepsetError,
    Unavailable,
)

__version__ = "0.2.0"
__all__ = [
    "AsyncClient",
    "Client",
    "InvalidInput",
    "JobCancelled",
    "JobFailed",
    "NotAllowed",
    "NotFound",
    "SepsetError",
    "Unavailable",
    "local",
    "models",
]
