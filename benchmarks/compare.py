"""Accuracy, speed, cold start and memory on CDR's test set, beside scispaCy in the same run."""

from pathlib import Path
from statistics import median

from matplotlib import rc_context
from matplotlib.figure import Figure

from scripts.layout import ASSETS, corpus_files, current_ids, required
from spacy_bionen.cli.running import run
from spacy_bionen.formats.corpus import read_corpus
from spacy_bionen.formats.records import Record
from spacy_bionen.scoring.report import Outcome, score
from spacy_bionen.scoring.tables import format_table

from . import peer
from .child import PEER, PEER_FOLDER, UNQUANTIZED
from .measuring import Run, measure

SYSTEMS = [PEER, "en_bionen_sci_sm", "en_bionen_sci"]


def main(plot: Path = Path("docs/speed.svg"), repeats: int = 3) -> None:
    build_peer()
    gold = read_corpus(corpus_files("cdr", "test"), current_ids())
    # In turns, so that a busy minute of the machine falls on all alike.
    turns = [{system: measure(system, gold) for system in SYSTEMS} for _ in range(repeats)]
    runs = {system: [turn[system] for turn in turns] for system in SYSTEMS}
    runs[SYSTEMS[-1] + UNQUANTIZED] = [measure(SYSTEMS[-1] + UNQUANTIZED, gold)]
    results = {system: figures(own, gold) for system, own in runs.items()}
    rows = [["system", *results[PEER], "speed ratio", "cold start ratio"]]
    for system, own in results.items():
        ratios = [own[name] / results[PEER][name] for name in ("abstracts/CPU s", "cold start, s")]
        rows.append([system, *(f"{value:.2f}" for value in [*own.values(), *ratios])])
    print(format_table(rows))
    draw({system: results[system] for system in SYSTEMS}, plot)


def build_peer() -> None:
    if not (PEER_FOLDER / "ner").exists():
        peer.build_ner(read_corpus(corpus_files("cdr", "train+dev")), PEER_FOLDER)
    if not peer.is_indexed(PEER_FOLDER):
        peer.build_index(required(ASSETS / "mesh" / "entry_terms.tsv.gz"), PEER_FOLDER)


def figures(runs: list[Run], gold: list[Record]) -> dict[str, float]:
    pairs = zip(gold, runs[0].annotated, strict=True)
    outcomes = [Outcome(record, found.mentions, []) for record, found in pairs]
    report = score(outcomes, ["CHEMICAL", "DISEASE"])
    return {
        "span F1": 100 * report["spans"]["all"]["all"]["f1"],
        "span-and-id F1": 100 * report["spans_with_ids"]["all"]["all"]["f1"],
        "abstracts/CPU s": len(gold) / median(run.cpu_seconds for run in runs),
        "cold start, s": median(run.cold_start for run in runs),
        "peak memory, GB": median(run.peak_bytes for run in runs) / 1e9,
    }


def draw(results: dict[str, dict[str, float]], path: Path) -> None:
    figure = Figure(figsize=(6, 3.2), layout="tight")
    axes = figure.subplots()
    for system, own in results.items():
        point = own["abstracts/CPU s"] / results[PEER]["abstracts/CPU s"], own["span-and-id F1"]
        axes.plot(*point, "o", color="gray" if system == PEER else "C0")
        axes.annotate(system, point, (0, 8), textcoords="offset points", ha="center")
    axes.margins(0.2)
    axes.set(xlabel="abstracts per CPU second, with scispaCy at 1", ylabel="span-and-id F1", xlim=0)
    axes.grid(alpha=0.3)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    run(main)
