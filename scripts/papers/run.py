"""Train systems of the papers on a corpus's training split, and score them on another split."""

from pathlib import Path

import spacy
import srsly

from spacy_bionen.cli.running import run

from .. import assets, convert, fit, vocabulary
from ..layout import check_held_out, parts
from .scores import write_scores
from .systems import SYSTEMS, System

# Any other corpus is linked to assets/CORPUS.jsonl.
VOCABULARIES = {"ncbi": "medic2012", "cdr": "medic2017+mesh", "nlm-chem": "mesh"}
FIXED_NAMES = "biosyn"


def main(papers: str, corpus: str, encoder: str, steps: int, split: str, gpu_id: int = -1) -> None:
    check_held_out(split)
    stems = list(SYSTEMS) if papers == "all" else parts(papers)
    configs = {stem: fit.merged_config(encoder, stem) for stem in stems}
    for stem, config in configs.items():
        system = SYSTEMS.get(stem, System())
        own_corpus = system.corpus if corpus == "own" else corpus
        folder = trained(system.weights_of or stem, own_corpus, encoder, steps, gpu_id)
        linker = config["components"]["bionen_linker"] if system.weights_of else {}
        switches = {
            f"components.bionen_linker.{key}": linker[key]
            for key in linker.keys() & {"use_ngrams", "resolve_abbreviations"}
        }
        nlp = spacy.load(folder / "pipeline", config=switches)
        write_scores(nlp, stem, own_corpus, split, config["paths"]["encoder"])


def trained(stem: str, corpus: str, encoder: str, steps: int, gpu_id: int) -> Path:
    """The run's folder. A finished run of the same config on the same data is not repeated."""
    config = fit.merged_config(encoder, stem)
    inputs = converted(corpus)
    asked = config["initialize"]["components"].get("bionen_linker", {})
    if "vocabulary" in asked:
        inputs["vocabulary"] = written_vocabulary(VOCABULARIES.get(corpus, corpus))
    if "fixed_names" in asked:
        inputs["fixed_names"] = trained(FIXED_NAMES, corpus, encoder, steps, gpu_id) / "pipeline"
    # A linker embeds its whole vocabulary for each evaluation.
    config["training"]["eval_frequency"] = steps + 1
    config["corpora"]["dev"]["limit"] = 2
    folder = Path("training", "papers", corpus, encoder.lstrip("./"), stem)
    settings, record = fit.settle(config, inputs, folder, steps), folder / "run.json"
    if not (record.exists() and srsly.read_json(record)["settings"] == settings):
        record.unlink(missing_ok=True)
        fit.train(config, inputs, folder, steps, gpu_id)
        srsly.write_json(record, {"settings": settings})
    return folder


def converted(corpus: str) -> dict[str, Path]:
    """Apart from the shipped pipeline's copy, whose documents have doubts."""
    assets.main(corpus)
    folder = Path("corpus", "papers", corpus)
    convert.main(corpus, "train", None, folder)
    return {split: folder / f"{split}.spacy" for split in ("train", "dev")}


def written_vocabulary(name: str) -> Path:
    path = Path("corpus", f"{name}.jsonl")
    if name not in VOCABULARIES.values() or not path.exists():
        assets.main(name)
        vocabulary.main(path.parent, [name])
    return path


if __name__ == "__main__":
    run(main)
