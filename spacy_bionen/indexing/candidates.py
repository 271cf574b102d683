"""The ranker's candidates and their features. None of those says which heading it is, so the ranker
serves for concepts that it never saw."""

from enum import IntEnum, auto
from math import log1p

import numpy

from .article import Article
from .associations import Associations, kin
from .headings import Headings, Tie
from .sources import SALIENCE, Sources

_BRANCHES = (
    ("D27.505.519",),
    ("D27.505.696",),
    ("D27.505.954",),
    ("D27.720", "D27.888"),
    ("D26", "D25"),
    ("D12.776", "D08"),
    ("D12.776.543.750",),
    ("D06", "D12.644"),
    ("D01",),
    ("D02", "D03", "D04"),
    ("D09", "D10"),
    ("D23",),
)
ACTIONS_TREE = "D27"
# Weaker paths add to a candidate's features, and make none.
MIN_SUPPORT = 0.06
NEAREST_CLASSES = 3
MAX_PARENTS = 4
# What a class counts for that treats none of the article's diseases.
OFF_FIELD = 0.2
# In tokens. The training abstracts are no longer.
MAX_LENGTH = 400

_NO_PATHS = numpy.zeros((0, 3), "float32")


class Path(IntEnum):
    """From a concept that the article names to a heading."""

    PARENT = 0
    # Until a new descriptor was made, indexers gave its parents in its place.
    PARENT_OF_NEW = auto()
    MAPPED_TO = auto()
    GRANDPARENT = auto()
    ACTION = auto()
    SOLE_ACTION = auto()
    BROADER_ACTION = auto()
    PARENTS_ACTION = auto()
    WITH_CHEMICAL = auto()
    WITH_DISEASE = auto()
    WITH_KIN = auto()


class Knowledge:
    """What follows from the headings alone."""

    def __init__(self, headings: Headings) -> None:
        self.headings = headings
        numbers = headings.tree_numbers
        in_branch = [[any(n.startswith(b) for n in own) for own in numbers] for b in _BRANCHES]
        depths = numpy.array([min(number.count(".") for number in own) for own in numbers])
        counts = [*headings.tie_counts(Tie.PARENT), *headings.tie_counts(Tie.ACTION)]
        is_class = numpy.array([any(n.startswith(ACTIONS_TREE) for n in own) for own in numbers])
        # There are so few classes that their places in MeSH would tell them apart.
        places = numpy.array([depths / 4, *numpy.log1p(counts) / 2]) * ~is_class
        n_words = [len(name.split()) for name in headings.names]
        of_name = [numpy.log1p(n_words) / 2, list(map(_age, headings.ids))]
        self.features = numpy.array([*in_branch, *places, *of_name], "float32").T
        self.classes = numpy.flatnonzero(is_class)
        self.class_vectors = headings.vectors[self.classes]
        # Filled up with the row past the last heading.
        self.parents = numpy.full((len(headings), MAX_PARENTS), len(headings))
        for row, own in enumerate(self.parents):
            parents = headings.parents(row)[:MAX_PARENTS]
            own[: len(parents)] = parents


def _age(heading_id: str) -> float:
    """From 0 to 1. MeSH numbers descriptors as it adds them, and went on to nine digits in 2016."""
    digits = heading_id.removeprefix("MESH:D")
    return 1.0 if len(digits) > 6 else max(0.0, int(digits) - 15_000) / 70_000


def _by_path(
    n_rows: int, cells: numpy.ndarray, support: numpy.ndarray, from_title: numpy.ndarray
) -> numpy.ndarray:
    """By candidate and kind of path: the best support, the best from the title, and the sum."""
    sums = numpy.zeros((3, (n_rows + 1) * len(Path)), "float32")
    numpy.maximum.at(sums[0], cells, support.astype("float32"))
    numpy.maximum.at(sums[1], cells, from_title.astype("float32"))
    sums[2] = numpy.log1p(numpy.bincount(cells, support, sums.shape[1]))
    return sums.reshape(3, -1, len(Path))[:, :-1]


def _of_article(article: Article, sources: Sources) -> numpy.ndarray:
    chemicals = sources.salience[~sources.is_disease].tolist()
    length = log1p(min(article.weights.sum(), MAX_LENGTH)) - 5
    return numpy.array([[log1p(sum(chemicals)), max(chemicals, default=0), length]])


class Candidates:
    def __init__(self, knowledge: Knowledge, associations: Associations) -> None:
        self.knowledge = knowledge
        self.headings = knowledge.headings
        self.associations = associations
        self._features = numpy.hstack([knowledge.features, associations.features])
        self._known_paths: dict[int, numpy.ndarray] = {}

    def __call__(self, article: Article, sources: Sources) -> tuple[numpy.ndarray, numpy.ndarray]:
        """The candidates' rows, and a row of features for each."""
        is_heading = sources.rows < len(self.headings)
        named = sources.rows[is_heading]
        paths = [_NO_PATHS, *map(self._paths, sources.rows.tolist())]
        owners = numpy.arange(len(sources.rows)).repeat(list(map(len, paths[1:])))
        targets, kinds, strengths = numpy.concatenate(paths).T
        targets, support = targets.astype(int), strengths * sources.salience[owners]
        themes = self._themes(sources)
        proposed = [named, targets[support >= MIN_SUPPORT], self._nearest_classes(themes)]
        rows = numpy.unique(numpy.concatenate(proposed))

        # One more place takes what leads to no candidate.
        places = numpy.full(len(self.headings) + 1, len(rows), "int32")
        places[rows] = numpy.arange(len(rows))
        own = numpy.zeros((len(rows) + 1, sources.features.shape[1]), "float32")
        own[places[named]] = sources.features[is_heading]
        cells = places[targets] * len(Path) + kinds.astype(int)
        by_path = _by_path(len(rows), cells, support, strengths * sources.in_title[owners])

        parents = places[self.knowledge.parents[rows]]
        of_classes = self._of_classes(rows, parents, by_path[0, :, Path.ACTION], sources)
        columns = numpy.array([*of_classes, own[:, SALIENCE][parents].max(axis=1)])
        parts = [own[:-1], *by_path, columns.T, self._features[rows]]
        parts += [self.headings.vectors[rows] @ themes.T]
        parts += [_of_article(article, sources).repeat(len(rows), axis=0)]
        return rows, numpy.concatenate(parts, axis=1, dtype="float32")

    def _nearest_classes(self, themes: numpy.ndarray) -> numpy.ndarray:
        fits = self.knowledge.class_vectors @ (themes[0] + themes[1])
        return self.knowledge.classes[(-fits).argsort()[: NEAREST_CLASSES * fits.any()]]

    def _of_classes(
        self, rows: numpy.ndarray, parents: numpy.ndarray, actions: numpy.ndarray, sources: Sources
    ) -> list[numpy.ndarray]:
        """Indexers give a drug the narrowest class that is in play, so the classes compete."""
        narrower = numpy.zeros(len(rows) + 1, "float32")
        numpy.maximum.at(narrower, parents.ravel(), actions.repeat(MAX_PARENTS))
        treats = self._treats(rows, sources)
        in_play = actions * (treats + OFF_FIELD) * (1 - narrower[:-1] / 2)
        shares = [in_play / max(total, 0.1) for total in (in_play.sum(), in_play.max(initial=0))]
        return [treats, in_play, *shares, narrower[:-1]]

    def _treats(self, rows: numpy.ndarray, sources: Sources) -> numpy.ndarray:
        """For each class of drugs, how much a disease of its field stands out."""
        fields, is_disease = self.headings.fields, sources.is_disease
        of_diseases = fields[sources.rows[is_disease]] * sources.salience[is_disease, None]
        return (fields[rows] * of_diseases.max(axis=0, initial=0)).max(axis=1)

    def _themes(self, sources: Sources) -> numpy.ndarray:
        """The mean vectors of the chemicals and of the diseases."""
        vectors = self.headings.vectors
        has_vector = sources.rows < len(vectors)
        weights = numpy.array([~sources.is_disease, sources.is_disease]) * sources.salience**2
        themes = weights[:, has_vector].astype("float32") @ vectors[sources.rows[has_vector]]
        return themes / numpy.sqrt((themes**2).sum(axis=1, keepdims=True) + 1e-12)

    def _paths(self, row: int) -> numpy.ndarray:
        """A row of heading, kind and strength for each."""
        if row not in self._known_paths:
            self._known_paths[row] = numpy.array(self._find_paths(row), "float32").reshape(-1, 3)
        return self._known_paths[row]

    def _find_paths(self, row: int) -> list[tuple[int, int, float]]:
        headings, rates = self.headings, self.associations.rates
        is_heading, ties = row < len(headings), headings.ties(row)
        n_actions = sum(kind == Tie.ACTION for _, kind, _ in ties)
        paths: dict[tuple[int, int], float] = {}

        def add(target: int, path: Path, strength: float) -> None:
            paths[target, path] = max(strength, paths.get((target, path), 0))

        for target, kind, strength in ties:
            if kind == Tie.PARENT:
                add(target, Path.PARENT if is_heading else Path.MAPPED_TO, 1)
                if is_heading:
                    add(target, Path.PARENT_OF_NEW, _age(headings.ids[row]))
                for further, tie, own in headings.ties(target):
                    if tie != Tie.BROADER_ACTION:
                        add(further, Path.PARENTS_ACTION if tie else Path.GRANDPARENT, own)
            elif kind == Tie.ACTION:
                add(target, Path.ACTION, strength)
                add(target, Path.SOLE_ACTION, strength / n_actions)
            else:
                add(target, Path.BROADER_ACTION, strength)
        is_disease = not is_heading and row < len(headings.vectors)
        for target, rate in rates.get((row, False), {}).items():
            add(target, Path.WITH_DISEASE if is_disease else Path.WITH_CHEMICAL, rate)
        for cue in sorted(kin(headings, row)):
            for target, rate in rates.get((cue, True), {}).items():
                add(target, Path.WITH_KIN, rate)
        return [(*key, strength) for key, strength in paths.items() if strength]
