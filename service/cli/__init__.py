"""The `sepset` command. Each subcommand imports what it needs, so that `--help` is instant."""

import atexit
import gc
import os
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from core import __version__
from core.models.errors import InvalidInput, SepsetError
from core.runtime.process import hide_pandas, limit_blas_threads
from service.cli.run import run

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Host = Annotated[str, Option(help="Any but a loopback address needs SEPSET_API_KEYS.")]
Port = Annotated[int, Option(min=0, max=65535, help="The port to listen on.")]
Slots = Annotated[int | None, Option(min=1, help="Long jobs at a time.  [default: the cores]")]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sepset {__version__}")
        raise typer.Exit


@app.callback()
def sepset(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Causal discovery, as a service or on one file.

    Start with the method boss, or boss_fci if causes may be hidden. Settings are SEPSET_*
    environment variables.
    """


@app.command()
def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    data_dir: Annotated[
        Path | None,
        Option(file_okay=False, help="Where jobs and data sets are kept.  [default: per user]"),
    ] = None,
    workers: Slots = None,
) -> None:
    """Start the API, a worker and a private Redis."""
    from service.api.libraries import require_graphviz
    from service.api.listening import check_address
    from service.serve.redis_program import find_redis
    from service.settings import service_settings

    directory = (data_dir or service_settings().data_dir).expanduser().resolve()
    port, redis = check_address(host, port), find_redis(directory)
    require_graphviz()

    from core.runtime.machine import usable_cores
    from service.serve import supervisor

    supervisor.serve(host, port, directory, workers or usable_cores(), redis)


@app.command()
def api(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Start only an API, on SEPSET_REDIS_URL."""
    from service.api.libraries import require_graphviz
    from service.api.listening import check_address
    from service.api.server import run_api

    check_address(host, port)
    require_graphviz()
    _join_store()
    run_api(host, port)


@app.command()
def worker(concurrency: Slots = None) -> None:
    """Start only a worker, on SEPSET_REDIS_URL."""
    from core.runtime.machine import usable_cores
    from workers.worker import run_worker

    _join_store()
    run_worker(concurrency or usable_cores())


def _join_store() -> None:
    from core.analysis.warming import preload
    from core.runtime.logs import configure_logs
    from service.compiler import compile_in_background
    from workers.settings import store_settings
    from workers.store.upkeep import inspect_store

    configure_logs(store_settings().log_level)
    inspect_store()
    compile_in_background()
    preload()


app.command()(run)

GraphFile = Annotated[
    Path, Argument(exists=True, dir_okay=False, help="A graph or result, as JSON.")
]


@app.command()
def diff(
    before: GraphFile,
    after: GraphFile,
    as_json: Annotated[bool, Option("--json", help="Print what the API would.")] = False,
) -> None:
    """List what changed from one graph to another."""
    import json

    from core.graph.difference import difference
    from core.models.difference import DiffRequest
    from service.cli.request import read_graph
    from service.cli.tables import as_text
    from service.validation import parse_request

    body = json.dumps({"before": read_graph(before), "after": read_graph(after)})
    request = parse_request(DiffRequest, body.encode())
    changes = difference(request.before, request.after)
    print(changes.model_dump_json(indent=2) if as_json else as_text(changes))


@app.command()
def rotate_key() -> None:
    """Print a new entry for SEPSET_API_KEYS that owns what an old one does.

    The old entry is read from standard input. An empty one stands for a service without keys.
    """
    import getpass
    import secrets

    from workers.keys import KEYLESS_OWNER, read_entry

    old = (getpass.getpass("The old entry: ") if sys.stdin.isatty() else sys.stdin.read()).strip()
    # Several entries would be read as one key, which owns nothing.
    if "," in old or "\n" in old:
        raise InvalidInput("invalid_option", "Give one entry of SEPSET_API_KEYS at a time.")
    try:
        owner = read_entry(old)[1] if old else KEYLESS_OWNER
    except ValueError as error:
        raise InvalidInput("invalid_option", f"{error}.") from None
    print(f"{secrets.token_hex(24)} as {owner}")


@app.command("compile")
def compile_() -> None:
    """Compile the kernels now, not at first use."""
    from core.analysis.warming import warm_steps
    from core.runtime.warmup import fill_cache

    fill_cache(warm_steps)


@app.command()
def openapi() -> None:
    """Print the OpenAPI document."""
    import json

    from service.api.app import create_app

    print(json.dumps(create_app().openapi(), indent=2))


_succeeded = threading.Event()


def _skip_teardown() -> None:
    """Freeing every module in turn would take a twentieth of a short run."""
    if _succeeded.is_set():
        sys.stdout.flush()
        os._exit(0)
    gc.freeze()


def main() -> None:
    limit_blas_threads()
    hide_pandas()
    # Importing numba makes a million objects that stay, and cycles are sought among them all.
    gc.set_threshold(50_000)
    # The first to be registered runs last.
    atexit.register(_skip_teardown)
    try:
        app(prog_name="sepset")
    except SystemExit as ending:
        if ending.code:
            raise
        _succeeded.set()
    except (SepsetError, OSError) as error:
        sys.exit(f"sepset: {error}")
    except ValueError as error:
        sys.exit(f"sepset: {_bad_settings(error)}")


def _bad_settings(error: ValueError) -> str:
    """Name the environment variables behind an error, or raise it again if there are none."""
    from pydantic import ValidationError

    if not isinstance(error, ValidationError) or not error.title.endswith("Settings"):
        raise error
    return " ".join(f"SEPSET_{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors())
