"""The time that the indexer adds to the rest of its pipeline."""

import time
from itertools import islice

import spacy
from spacy.util import minibatch

from scripts import assets
from scripts.indexing.corpus import indexed_records
from spacy_bionen.cli.running import run
from spacy_bionen.pipeline.running import tokenized

NAME = "bionen_indexer"


def main(pipeline: str = "en_bionen_sci_sm", abstracts: int = 500) -> None:
    assets.main("indexing")
    nlp = spacy.load(pipeline)
    indexer = nlp.get_pipe(NAME)
    # The first document pays for what the encoder makes on first use.
    nlp("Aspirin relieved the headache.")
    rest = own = 0.0
    for records in minibatch(islice(indexed_records("dev"), abstracts), nlp.batch_size):
        start = time.process_time()
        docs = list(nlp.pipe((tokenized(nlp, record) for record in records), disable=[NAME]))
        middle = time.process_time()
        for doc in docs:
            indexer(doc)
        rest, own = rest + middle - start, own + time.process_time() - middle
    print(f"{pipeline}: the indexer adds {own / rest:.1%} to {rest:.1f} CPU s")


if __name__ == "__main__":
    run(main)
