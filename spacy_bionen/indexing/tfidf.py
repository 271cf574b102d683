"""The TTI-COIN paper's TF-IDF rule (section III.C.1)."""

from collections.abc import Sequence
from typing import Any

import numpy
from spacy.util import registry

from ..errors import InputError
from .article import Article
from .headings import Headings
from .linked import linked_candidates
from .method import Indexed, Method, Scores

# Of TF-IDF, in which a count is per token.
THRESHOLD_RANGE = 1e-4, 10.0


class TfidfMethod(Method):
    """Each array has a column for linked concepts, and one for parents."""

    def __init__(self, trials: int) -> None:
        self.trials = trials
        self.thresholds = numpy.ones(2)

    def fit(self, train: Sequence[Indexed], dev: Sequence[Indexed]) -> None:
        articles = numpy.zeros((len(train[0].article.headings), 2))
        for item in train:
            for column, mentioned in enumerate(linked_candidates(item.article)):
                articles[list(mentioned), column] += 1
        self._idf = numpy.log((1 + len(train)) / (1 + articles)) + 1
        self.thresholds = self._tuned(dev)

    def _tuned(self, dev: Sequence[Indexed]) -> numpy.ndarray:
        found = [self._tfidf(item.article) for item in dev]
        values = numpy.concatenate([own for _, own in found])
        pairs = zip(found, dev, strict=True)
        is_right = numpy.array(
            [row in item.gold for (rows, _), item in pairs for row in rows], bool
        )
        n_gold = sum(len(item.gold) for item in dev)
        names = "direct", "parent"

        def f1(trial: Any) -> float:
            thresholds = [trial.suggest_float(name, *THRESHOLD_RANGE, log=True) for name in names]
            is_chosen = (values >= thresholds).all(axis=1)
            return 2 * is_right[is_chosen].sum() / max(1, is_chosen.sum() + n_gold)

        optuna = _import_optuna()
        study = optuna.create_study(
            direction="maximize", sampler=optuna.samplers.TPESampler(seed=0)
        )
        study.optimize(f1, n_trials=self.trials)
        return numpy.array([study.best_params[name] for name in names])

    def _tfidf(self, article: Article) -> tuple[list[int], numpy.ndarray]:
        """A candidate must pass as all that it is, so what it is not counts as infinite."""
        kinds = linked_candidates(article)
        rows = sorted({row for mentioned in kinds for row in mentioned})
        counts = [[len(own[row]) if row in own else numpy.inf for own in kinds] for row in rows]
        return rows, numpy.reshape(counts, (-1, 2)) / max(1, len(article.tokens)) * self._idf[rows]

    def scores(self, article: Article) -> Scores:
        """One half at the thresholds."""
        rows, values = self._tfidf(article)
        ratios = (values / self.thresholds).min(axis=1)
        return dict(zip(rows, (ratios / (1 + ratios)).tolist(), strict=True))

    def state(self) -> dict[str, Any]:
        return super().state() | {"idf": self._idf, "thresholds": self.thresholds}

    def set_state(self, state: dict[str, Any], headings: Headings) -> None:
        super().set_state(state, headings)
        self._idf, self.thresholds = state["idf"], state["thresholds"]


def _import_optuna() -> Any:
    try:
        import optuna
    except ImportError as error:
        raise InputError(
            "Tuning the TF-IDF rule needs Optuna: pip install 'spacy-bionen[optuna]'"
        ) from error
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    return optuna


@registry.misc("spacy_bionen.TfidfIndexer.v1")
def create_tfidf_method(trials: int = 200) -> Method:
    return TfidfMethod(trials)
