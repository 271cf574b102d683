"""Running a command so that a fault of the input ends in one message, with no traceback."""

import sys
from collections.abc import Callable

import typer

from ..errors import InputError


def run_app(app: typer.Typer) -> None:
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(one_line(error))


def one_line(error: Exception) -> str:
    """A message may quote a file's text, line breaks and all."""
    return " ".join(f"error: {error}".splitlines())


def new_app(help: str | None = None) -> typer.Typer:
    return typer.Typer(
        help=help, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
    )


def run(command: Callable[..., None]) -> None:
    app = new_app()
    app.command()(command)
    run_app(app)
