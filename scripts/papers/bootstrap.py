"""F1 from each document's counts, and a paired bootstrap of the difference of two."""

import numpy

# By document: the numbers of right, gold and predicted items.
ByDocument = dict[str, list[int]]

SAMPLES = 10_000


def f1(counts: ByDocument) -> float:
    return float(_f1(numpy.array(list(counts.values())).sum(axis=0)))


def interval(first: ByDocument, second: ByDocument) -> tuple[float, float]:
    """The middle 95% of the first's F1 less the second's, with both on the same drawn documents."""
    documents = sorted(first.keys() | second.keys())
    evenly = numpy.full(len(documents), 1 / len(documents))
    draws = numpy.random.default_rng(0).multinomial(len(documents), evenly, SAMPLES)
    one, other = (_f1(draws @ [counts[d] for d in documents]) for counts in (first, second))
    low, high = numpy.percentile(one - other, [2.5, 97.5])
    return float(low), float(high)


def _f1(sums: numpy.ndarray) -> numpy.ndarray:
    return 200 * sums[..., 0] / (sums[..., 1] + sums[..., 2]).clip(min=1)
