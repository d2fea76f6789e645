"""The system's libraries that the API needs, and that pip cannot install."""

import importlib

from core.models.errors import SepsetError


def require_graphviz() -> None:
    try:
        importlib.import_module("pygraphviz")
    except ImportError as error:
        message = (
            f"Graphviz cannot be loaded: {error}. On Debian or Ubuntu, install what it needs with"
            "\n\n    sudo apt-get install libexpat1 libglib2.0-0 libx11-6 libxext6 libxrender1"
        )
        raise SepsetError("library_missing", message) from error
