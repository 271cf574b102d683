"""Write the tables of docs/papers.md from the runs' metrics files."""

import re
from collections.abc import Iterator
from pathlib import Path

import srsly

from spacy_bionen.cli.running import run
from spacy_bionen.errors import InputError

from .bootstrap import ByDocument, f1, interval
from .systems import BASELINE, CLAIMS, METRICS, SYSTEMS, System

PAGE = Path("docs") / "papers.md"
STRICT = ", strict"

# By config and corpus.
Runs = dict[str, dict[str, dict]]


def main() -> None:
    PAGE.write_text(with_tables(PAGE.read_text("utf-8")), "utf-8")


def with_tables(page: str) -> str:
    runs: Runs = {stem: {} for stem in SYSTEMS}
    for path in sorted(METRICS.glob("*/*.test.json"), reverse=True):
        stem = path.name.removesuffix(".test.json")
        runs.setdefault(stem, {})[path.parent.name] = srsly.read_json(path)
    baseline = runs.pop(BASELINE, {})
    tables = {
        "figures": _figures(runs),
        "claims": _claims(runs),
        "rivals": _against_baseline(runs, baseline),
    }
    for name, rows in tables.items():
        header, *lines = (f"| {' | '.join(row)} |" for row in rows)
        table = "\n".join([header, re.sub(r"[^|]+", "---", header), *lines])
        start, end = f"<!-- {name} -->\n", f"\n<!-- end of {name} -->"
        if start not in page or end not in page:
            raise InputError(f"{PAGE} has lost the two comments that mark its table of {name}")
        page = page[: page.index(start)] + f"{start}\n{table}\n" + page[page.index(end) :]
    return page


def _figures(runs: Runs) -> Iterator[list[str]]:
    yield ["config", "corpus", "measure", "ours", "our encoder", "paper", "its encoder"]
    for stem, by_corpus in runs.items():
        system = SYSTEMS.get(stem, System())
        if not by_corpus:
            yield [f"`{stem}`", system.corpus, "", "not run", "", "", ""]
        for corpus, facts in by_corpus.items():
            counts = facts["counts"]
            measures = sorted(_lenient_measures(counts), reverse=True)
            published = [system.published.get(measure, {}).get(corpus) for measure in measures]
            yield [
                f"`{stem}`",
                corpus,
                " / ".join(measures),
                " / ".join(_with_strict(counts, measure) for measure in measures),
                facts["encoder"].rpartition("/")[2],
                " / ".join("–" if figure is None else f"{figure:.1f}" for figure in published),
                system.encoder if any(published) else "–",
            ]


def _lenient_measures(counts: dict) -> set[str]:
    return {measure for measure in counts if STRICT not in measure}


def _with_strict(counts: dict, measure: str) -> str:
    strict = f" ({f1(counts[measure + STRICT]):.1f})" if measure + STRICT in counts else ""
    return f"{f1(counts[measure]):.1f}{strict}"


def _claims(runs: Runs) -> Iterator[list[str]]:
    yield ["question", "with", "without", "corpus", "measure", "gain", "95% interval", "verdict"]
    for claim in CLAIMS:
        for first, second in claim["pairs"]:
            for corpus in sorted(runs[first].keys() & runs[second].keys(), reverse=True):
                one, other = (runs[stem][corpus]["counts"] for stem in (first, second))
                for measure in sorted(_lenient_measures(one) & other.keys()):
                    gain = _gain(one[measure], other[measure], "helps", "hurts")
                    yield [claim["question"], f"`{first}`", f"`{second}`", corpus, measure, *gain]


def _against_baseline(runs: Runs, baseline: dict[str, dict]) -> Iterator[list[str]]:
    yield ["corpus", "measure", "shipped design", "best config", "gain", "95% interval", "verdict"]
    for corpus, facts in baseline.items():
        own = facts["counts"]
        for measure in sorted(_lenient_measures(own), reverse=True):
            rivals = {
                stem: by_corpus[corpus]["counts"][measure]
                for stem, by_corpus in runs.items()
                if corpus in by_corpus and measure in by_corpus[corpus]["counts"]
            }
            if rivals:
                best = max(rivals, key=lambda stem: f1(rivals[stem]))
                gain = _gain(rivals[best], own[measure], "better", "worse")
                yield [corpus, measure, _with_strict(own, measure), f"`{best}`", *gain]


def _gain(first: ByDocument, second: ByDocument, above: str, below: str) -> list[str]:
    low, high = interval(first, second)
    verdict = above if low > 0 else below if high < 0 else "no difference"
    return [f"{f1(first) - f1(second):+.1f}", f"{low:+.1f} to {high:+.1f}", verdict]


if __name__ == "__main__":
    run(main)
