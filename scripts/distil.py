"""Train the small pipeline on a corpus and on what a teacher labelled.

It takes over the teacher's name encoder and knowledge base, whose files stay the same to the byte,
so git stores them once.
"""

from pathlib import Path

from spacy_bionen.cli.running import run
from spacy_bionen.errors import InputError
from spacy_bionen.jobs.worker import Pipeline
from spacy_bionen.pipeline.linker import Linker
from spacy_bionen.pipeline.links import find_linker

from . import fit


def main(
    teacher: str,
    corpus: Path,
    model_labelled: Path,
    dictionary: Path,
    stand_ins: Path,
    output: Path,
    steps: int,
    gpu_id: int = -1,
) -> None:
    names = output / "teacher.names"
    kb = take_over(teacher, names)
    fit.main("cnn", corpus, dictionary, stand_ins, names, kb, output, steps, gpu_id, model_labelled)


def take_over(teacher: str, name_encoder: Path) -> Path:
    """Save the teacher's name encoder, and give the folder of its knowledge base."""
    nlp = Pipeline(teacher).load()
    if not isinstance(linker := find_linker(nlp), Linker):
        raise InputError(f'The teacher "{teacher}" has no bionen_linker with a knowledge base')
    name_encoder.parent.mkdir(parents=True, exist_ok=True)
    linker.network.get_ref("name_encoder").to_disk(name_encoder)
    return Path(str(nlp.path)) / linker.name / "kb"


if __name__ == "__main__":
    run(main)
