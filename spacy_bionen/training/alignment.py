"""Teaching the name encoder that the synonyms of a concept belong together."""

import random
from collections.abc import Iterable, Iterator

import faiss
import numpy
import torch
from thinc.api import Optimizer

from ..kb.vocabulary import Entry
from ..models.losses import with_gradient
from ..models.name_encoder import NameEncoder

PAIRS_PER_BATCH = 256
BATCHES_PER_ROUND = 64
NEIGHBOURS = 16
SIMILARITY_SCALE = 16.0
TYPO_RATE = 0.1


class SynonymSampler:
    """Draws pairs of synonyms. Types count equally, or the many chemicals would drown diseases."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.synonyms = []
        types = []
        for entry in filter(lambda entry: entry.is_linked, entries):
            self.synonyms.append([text for text, _ in entry.names().values()])
            types.append("|".join(entry.concept.types[-1:]))
        # A lone name can only be paired with itself, which teaches little.
        weights = numpy.array([len(names) - 0.9 for names in self.synonyms]) ** 0.75
        groups = numpy.unique(types, return_inverse=True)[1]
        self.weights = weights / numpy.bincount(groups, weights)[groups]

    def batches(self, encoder: NameEncoder, seed: int) -> Iterator[list[tuple[int, str, str]]]:
        """One round of `(concept, name, synonym)`. Batch-mates are near each other by the
        encoder as it now is, which makes them hard negatives."""
        rng = random.Random(seed)
        concepts = rng.choices(
            range(len(self.synonyms)), self.weights, k=PAIRS_PER_BATCH * BATCHES_PER_ROUND
        )
        pairs = [(concept, *self._pair(concept, rng)) for concept in concepts]
        vectors = encoder.ops.to_numpy(encoder.predict([name for _, name, _ in pairs]))
        centres = vectors[: len(pairs) // NEIGHBOURS]
        order = numpy.argsort(faiss.knn(vectors, centres, 1)[1][:, 0], kind="stable")
        for rows in order.reshape(-1, PAIRS_PER_BATCH):
            yield [pairs[row] for row in rows]

    def _pair(self, concept: int, rng: random.Random) -> tuple[str, str]:
        names = self.synonyms[concept]
        name, synonym = rng.sample(names, 2) if len(names) > 1 else names * 2
        if len(name) > 6 and (name == synonym or rng.random() < TYPO_RATE):
            at = rng.randrange(2, len(name))
            name = name[:at] + rng.choice(["", rng.choice("aeioy")]) + name[at + 1 :]
        return name, synonym


def align_batch(
    encoder: NameEncoder, optimizer: Optimizer, batch: list[tuple[int, str, str]]
) -> float:
    concepts, names, synonyms = zip(*batch, strict=True)
    vectors, backprop = encoder.begin_update([*names, *synonyms])
    loss, gradient = with_gradient(_contrastive_loss, vectors, numpy.array(concepts))
    backprop(gradient)
    encoder.finish_update(optimizer)
    optimizer.step_schedules()
    return loss


def _contrastive_loss(vectors: torch.Tensor, concepts: torch.Tensor) -> torch.Tensor:
    """Each name must pick its partner from all the batch's names of other concepts."""
    partners = torch.arange(len(vectors), device=vectors.device).roll(len(concepts))
    concepts = concepts.repeat(2)
    left_out = concepts[:, None] == concepts[None, :]
    left_out[torch.arange(len(vectors)), partners] = False
    logits = (SIMILARITY_SCALE * vectors @ vectors.T).masked_fill(left_out, -torch.inf)
    return torch.nn.functional.cross_entropy(logits, partners)
