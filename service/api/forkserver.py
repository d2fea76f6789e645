"""The entry point of the fork server, which imports it to load what isolated calls will need."""

import gc
import importlib
import os

from core.runtime.process import hide_pandas
from service.processes import become_child

become_child("forkserver", os.getppid())
gc.disable()
hide_pandas()

from core.analysis.warming import graph_steps  # noqa: E402
from core.models.base import Model  # noqa: E402
from core.runtime.logs import configure_logs  # noqa: E402
from core.runtime.settings import configured_limits  # noqa: E402
from core.runtime.warmup import load_if_compiled  # noqa: E402
from workers.settings import store_settings  # noqa: E402

# Importing polars or pyarrow before a fork is safe; using them is not.
_MODULES = (
    "service.api.app",
    "core.io.files.formats",
    "core.io.files.typed",
    "multiprocessing.popen_forkserver",
    "networkx",
    "pygraphviz",
    "setproctitle",
)

configure_logs(store_settings().log_level)
for _module in _MODULES:
    importlib.import_module(_module)
# These are built at first use, which every child would otherwise pay for again.
_models = Model.__subclasses__()
for _model in _models:
    _model.model_rebuild()
    _models += _model.__subclasses__()
configured_limits()
load_if_compiled(graph_steps)
# On a first start the kernels come later, and until then each call loads those that it needs.
os.register_at_fork(before=lambda: load_if_compiled(graph_steps))
gc.freeze()
gc.enable()
