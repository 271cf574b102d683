"""Train the name encoder on a vocabulary's synonyms. An interrupted run resumes."""

import hashlib
from itertools import islice
from pathlib import Path

from thinc.api import Adam, fix_random_seed, warmup_linear

from spacy_bionen.cli.running import run
from spacy_bionen.files import replacing
from spacy_bionen.kb.vocabulary import read_vocabulary
from spacy_bionen.models.name_encoder import start_from_transformer
from spacy_bionen.models.shim import shim_of
from spacy_bionen.training.alignment import BATCHES_PER_ROUND, SynonymSampler, align_batch


def main(
    vocabulary: Path,
    output: Path,
    embeddings: str,
    rounds: int = 60,
    width: int = 128,
    depth: int = 2,
    learn_rate: float = 0.006,
) -> None:
    fix_random_seed(0)
    sampler = SynonymSampler(read_vocabulary(vocabulary))
    encoder = start_from_transformer(embeddings, width, depth)
    settings = repr((embeddings, rounds, width, depth, learn_rate)).encode()
    run_id = hashlib.sha256(settings + vocabulary.read_bytes()).hexdigest()[:12]
    checkpoints = [output.with_name(f"{output.name}.{run_id}.{i}") for i in range(rounds + 1)]
    done = max((i for i, path in enumerate(checkpoints) if path.exists()), default=0)
    if done:
        print(f"Resuming after round {done}")
        encoder.from_disk(checkpoints[done])
    steps = rounds * BATCHES_PER_ROUND
    rates = islice(
        warmup_linear(learn_rate, steps // 30, steps), done * BATCHES_PER_ROUND, steps + 1
    )
    optimizer = Adam(list(rates), L2=0.01, use_averages=False)
    for number in range(done + 1, rounds + 1):
        losses = [align_batch(encoder, optimizer, b) for b in sampler.batches(encoder, number)]
        print(f"round {number}/{rounds}: loss {sum(losses) / len(losses):.3f}", flush=True)
        with replacing(checkpoints[number]) as partial:
            encoder.to_disk(partial)
        checkpoints[number - 1].unlink(missing_ok=True)
    shim_of(encoder).round_to_half()
    with replacing(output) as partial:
        encoder.to_disk(partial)
    checkpoints[rounds].unlink(missing_ok=True)


if __name__ == "__main__":
    run(main)
