"""The `gibbsvec` program: finds the commands, and turns errors into one line."""

import atexit
import gc
import io
import logging
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from gibbsvec import __version__
from gibbsvec.cli.shared_rules import with_shared_rules
from gibbsvec.runtime.errors import InputError, MissingExtraError, is_out_of_memory
from gibbsvec.runtime.progress import show_progress

COMMANDS = (
    *("train", "encode", "similar", "analogy", "plot", "embed", "search", "export"),
    *("stability", "drift", "trace", "evaluate", "ceiling", "compare", "reproduce", "demo"),
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name in COMMANDS:
    app.command(name)(with_shared_rules(getattr(import_module(f"gibbsvec.cli.{name}"), name)))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"gibbsvec {__version__}")
        raise typer.Exit


@app.callback()
def _before_command(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show only warnings.")] = False,
) -> None:
    """Train word vectors, score them, and ask how much meaning a representation can hold."""
    logger = logging.getLogger("gibbsvec")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    if not quiet:
        context.with_resource(show_progress())


def main() -> None:
    # Exiting by exception lets drafts and scratch folders be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Numba and torch make a million long-lived objects; scanning them is a quarter of a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (InputError, MissingExtraError, OSError) as error:
        sys.exit(f"error: {error}")
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        sys.exit(
            "error: out of memory; close other programs, use a smaller input, or where the "
            "command has --memory, give it less"
        )
