"""The `bionen` command."""

from .annotate import annotate
from .evaluate import evaluate
from .running import new_app, run_app

app = new_app(help="Find diseases and chemicals in biomedical text, and link them to concepts.")
app.command()(annotate)
app.command()(evaluate)


def main() -> None:
    run_app(app)
