"""The `bionen` command."""

import signal
import sys

from .annotate import annotate
from .evaluate import evaluate
from .running import new_app, run_app

app = new_app(help="Find diseases and chemicals in biomedical text, and link them to concepts.")
app.command()(annotate)
app.command()(evaluate)


def main() -> None:
    # As an exception, so that a scheduler's stop removes the partial file and ends the workers.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    run_app(app)
