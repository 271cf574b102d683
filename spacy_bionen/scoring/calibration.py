"""Whether a score is the probability of being right."""

from collections import defaultdict
from collections.abc import Sequence

BINS = 10


def calibration_error(judged: Sequence[tuple[float, bool]]) -> float:
    """From `(score, is right)`, the mean gap between score and accuracy in bins of equal width."""
    gaps: dict[int, float] = defaultdict(float)
    for score, is_right in judged:
        gaps[min(int(score * BINS), BINS - 1)] += score - is_right
    return sum(map(abs, gaps.values())) / max(1, len(judged))
