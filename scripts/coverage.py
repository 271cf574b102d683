"""Plot the precision of links against the share of mentions that a threshold lets through."""

from pathlib import Path

import numpy
import spacy
from matplotlib import rc_context
from matplotlib.figure import Figure

from spacy_bionen.cli.running import run
from spacy_bionen.files import replacing
from spacy_bionen.formats.corpus import read_corpus
from spacy_bionen.pipeline.running import encode_gold_mentions, link_encoded, with_main_ids
from spacy_bionen.scoring.report import Outcome, judged_scores

from .layout import corpus_files, current_ids, parts, trained

MARKED_THRESHOLDS = (0.5, 0.8, 0.95)


def main(pipeline: Path, corpus: str, split: str, output: Path) -> None:
    """Of the first corpus, the leading one."""
    name = parts(corpus)[0]
    nlp = spacy.load(trained(pipeline))
    gold = with_main_ids(nlp, read_corpus(corpus_files(name, split), current_ids()))
    linked = link_encoded(nlp, encode_gold_mentions(nlp, gold), len(gold))
    figure = Figure(figsize=(6, 3.6), layout="tight")
    axes = figure.subplots()
    for label in sorted({mention.label for record in gold for mention in record.mentions}):
        outcomes = [
            Outcome(record, [], [link for link in links if link.label == label])
            for record, links in zip(gold, linked, strict=True)
        ]
        total = sum(mention.label == label for record in gold for mention in record.mentions)
        scores, is_right = numpy.array(judged_scores(outcomes)).reshape(-1, 2).T
        curve = {}
        for threshold in (step / 100 for step in range(100)):
            if (is_kept := scores >= threshold).any():
                curve[threshold] = 100 * is_kept.sum() / total, 100 * is_right[is_kept].mean()
        (line,) = axes.plot(*zip(*curve.values(), strict=True), label=label.lower())
        for threshold in sorted(curve.keys() & MARKED_THRESHOLDS):
            axes.plot(*curve[threshold], "o", color=line.get_color())
            axes.annotate(str(threshold), curve[threshold], (4, 4), textcoords="offset points")
            print(label, threshold, "coverage {:.1f}, precision {:.1f}".format(*curve[threshold]))
    axes.set(xlabel="gold mentions linked (%)", ylabel="links that are right (%)")
    axes.set_title(f"{name}, {split} split; the dots are thresholds", fontsize=10)
    axes.grid(alpha=0.3)
    axes.legend()
    with replacing(output) as partial, rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(partial, format="svg", metadata={"Date": None})


if __name__ == "__main__":
    run(main)
