"""The ranker's candidates and their features. None of those says which heading it is, so the ranker
serves for concepts that it never saw."""

from enum import IntEnum, auto
from itertools import compress

import numpy

from .article import Article
from .associations import Associations, kin
from .headings import Headings, Tie
from .overlap import NameOverlap
from .sources import Sources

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
MIN_OVERLAP = 0.95
NEAREST_CLASSES = 3
MAX_PARENTS = 4
# What a class counts for that treats none of the article's diseases.
OFF_FIELD = 0.2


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
        self.overlap = NameOverlap(headings.names)
        numbers = headings.tree_numbers
        in_branch = [[any(n.startswith(b) for n in own) for own in numbers] for b in _BRANCHES]
        depths = numpy.array([min(number.count(".") for number in own) for own in numbers])
        counts = [*headings.tie_counts(Tie.PARENT), *headings.tie_counts(Tie.ACTION)]
        is_class = numpy.array([any(n.startswith(ACTIONS_TREE) for n in own) for own in numbers])
        # There are so few classes that their places in MeSH would tell them apart.
        places = numpy.array([depths / 4, *numpy.log1p(counts) / 2]) * ~is_class
        of_name = [numpy.log1p(self.overlap.n_words) / 2, list(map(_age, headings.ids))]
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


class Candidates:
    def __init__(self, knowledge: Knowledge, associations: Associations) -> None:
        self.knowledge = knowledge
        self.headings = knowledge.headings
        self.associations = associations
        self._features = numpy.hstack([knowledge.features, associations.features])
        self._known_paths: dict[int, numpy.ndarray] = {}

    def __call__(self, article: Article, sources: Sources) -> tuple[numpy.ndarray, numpy.ndarray]:
        """The candidates' rows, and a row of features for each."""
        knowledge, n_headings = self.knowledge, len(self.headings)
        is_heading = sources.rows < n_headings
        named = sources.rows[is_heading]
        paths = [numpy.zeros((0, 3), "float32"), *map(self._paths, sources.rows.tolist())]
        owners = numpy.repeat(numpy.arange(len(sources.rows)), list(map(len, paths[1:])))
        targets, kinds, strengths = numpy.concatenate(paths).T
        targets, support = targets.astype(int), strengths * sources.salience[owners]
        in_summary = knowledge.overlap(compress(article.tokens, (article.weights == 1).tolist()))
        themes = self._themes(sources)
        fits = knowledge.class_vectors @ (themes[0] + themes[1])
        proposed = [named, targets[support >= MIN_SUPPORT]]
        proposed += [numpy.flatnonzero(in_summary >= MIN_OVERLAP)]
        proposed += [
            knowledge.classes[fits.argsort()[-NEAREST_CLASSES * fits.any() or len(fits) :]]
        ]
        rows = numpy.unique(numpy.concatenate(proposed))

        # One more row takes what leads to no candidate.
        places = numpy.full(n_headings + 1, len(rows))
        places[rows] = numpy.arange(len(rows))
        own = numpy.zeros((len(rows) + 1, sources.features.shape[1]), "float32")
        own[places[named]] = sources.features[is_heading]
        by_path = numpy.zeros((3, (len(rows) + 1) * len(Path)), "float32")
        cells = places[targets] * len(Path) + kinds.astype(int)
        numpy.maximum.at(by_path[0], cells, support.astype("float32"))
        numpy.maximum.at(
            by_path[1], cells, (strengths * sources.in_title[owners]).astype("float32")
        )
        by_path[2] = numpy.log1p(numpy.bincount(cells, support, by_path.shape[1]))
        by_path = by_path.reshape(3, -1, len(Path))

        salience = numpy.zeros(len(rows) + 1)
        salience[places[named]] = sources.salience[is_heading]
        parents = places[knowledge.parents[rows]]
        is_action = by_path[0, :-1, Path.ACTION]
        narrower = numpy.zeros(len(rows) + 1, "float32")
        numpy.maximum.at(narrower, parents.ravel(), is_action.repeat(MAX_PARENTS))
        treats = self._treats(rows, sources)
        # Indexers give a drug the class that is in play, so the classes compete.
        in_play = is_action * (treats + OFF_FIELD) * (1 - narrower[:-1] / 2)
        shares = [in_play / max(total, 0.1) for total in (in_play.sum(), in_play.max(initial=0))]
        columns = [
            treats,
            in_play,
            *shares,
            in_summary[rows],
            salience[parents].max(axis=1),
            narrower[:-1],
        ]
        chemicals = sources.salience[~sources.is_disease]
        of_article = [numpy.log1p(chemicals.sum()), chemicals.max(initial=0)]
        of_article += [numpy.log1p(article.weights.sum().clip(max=400)) - 5]
        parts = [own[:-1], *by_path[:, :-1], numpy.array(columns).T, self._features[rows]]
        parts += [self.headings.vectors[rows] @ themes.T, numpy.tile(of_article, (len(rows), 1))]
        return rows, numpy.concatenate(parts, axis=1, dtype="float32")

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
        return themes / numpy.linalg.norm(themes, axis=1, keepdims=True).clip(min=1e-6)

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
