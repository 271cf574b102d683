"""The `bionen` command."""

import signal
import sys

from . import kb
from .annotate import annotate
from .convert import convert
from .evaluate import evaluate
from .link import link
from .running import new_app, run_app

app = new_app(help="Find diseases and chemicals in biomedical text, and link them to concepts.")
app.command()(annotate)
app.command()(link)
app.command()(evaluate)
app.command()(convert)
app.add_typer(kb.app, name="kb")


def main() -> None:
    # As an exception, so that a scheduler's stop removes the partial file and ends the workers.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    run_app(app)
