"""Each config of configs/indexers/, on a toy MeSH."""

import pickle
from functools import cache

import numpy
import pytest
import spacy
import srsly
from spacy.training import Example

from scripts.fit import read_config
from spacy_bionen.errors import InputError
from spacy_bionen.indexing.article import token_weights
from spacy_bionen.indexing.headings import Headings, Tie, Topic
from spacy_bionen.models.sentence_bags import Marker, Sentence, marked_pieces

from ..conftest import ROOT

CONFIGS = {path.stem: path for path in (ROOT / "configs" / "indexers").glob("*.cfg")}
DRUGS = [f"drug{letter}" for letter in "abcdefghijkl"]
# The last two drugs and their classes are in no training document.
TAUGHT = DRUGS[:-2]
ID = {
    name: f"MESH:D{number:06}"
    for number, name in enumerate(["family", *DRUGS, *(f"{drug} class" for drug in DRUGS)], 1)
} | {"ester": "MESH:C000001"}


def topics():
    vectors = iter(numpy.random.default_rng(0).normal(size=(len(ID), 8)))
    yield Topic(ID["family"], "family", ["D02"], vector=next(vectors))
    yield Topic(ID["ester"], "ester", ties={(Tie.PARENT, ID["druga"]): 1})
    for drug in DRUGS:
        ties = {(Tie.PARENT, ID["family"]): 1, (Tie.ACTION, ID[f"{drug} class"]): 1}
        yield Topic(ID[drug], drug, ["D02.1"], ties=ties, vector=next(vectors))
        yield Topic(ID[f"{drug} class"], f"{drug} class", ["D27.1"], vector=next(vectors))


def linked(nlp, text):
    doc = nlp.make_doc(text)
    found = (token for token in doc if token.text in ID)
    doc.ents = [doc.char_span(t.idx, t.idx + len(t), "CHEMICAL", ID[t.text]) for t in found]
    return doc


def about(nlp, main, aside):
    return linked(nlp, f"{main} relieved pain. Patients given {main} were rats. We saw {aside}.")


@pytest.fixture(scope="module")
def indexing(toy_project, tmp_path_factory):
    """Gives a pipeline whose indexer has learned: a text's first drug, and that one's class."""
    headings = tmp_path_factory.mktemp("mesh") / "headings"
    headings.write_bytes(Headings.build(topics()).to_bytes())

    @cache
    def trained(method):
        config = dict(read_config(CONFIGS[method]))
        for section in config["method"], config["method"].get("second", {}):
            if "name" in section:
                section.update(name=str(toy_project / "encoder"), steps=120, learn_rate=0.003)
        if method == "ranker":
            config["method"]["epochs"] = 30
        nlp = spacy.blank("en")
        spacy.util.fix_random_seed(0)
        examples = []
        for main, aside in ((a, b) for a in TAUGHT for b in TAUGHT[:4] if a != b):
            doc = about(nlp, main, aside)
            examples.append(Example(doc, nlp.make_doc(doc.text)))
            examples[-1].y._.mesh_index = [(ID[main], 1.0), (ID[f"{main} class"], 1.0)]
        indexer = nlp.add_pipe("bionen_indexer", config=config)
        indexer.initialize(lambda: examples, nlp=nlp, headings=str(headings))
        return nlp

    return trained


def chosen(nlp, doc):
    return {nlp.get_pipe("bionen_indexer").name_of(i) for i, _ in nlp(doc)._.mesh_index}


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("linked", {"drugk", "drugl"}),
        ("bags", {"drugk"}),
        ("ranker", {"drugk", "drugk class"}),
    ],
)
def test_indexes_concepts_that_it_never_saw(indexing, method, expected):
    nlp = indexing(method)
    assert chosen(nlp, about(nlp, "drugk", "drugl")) == expected


@pytest.mark.parametrize("method", ["tfidf", "ensemble"])
def test_prefers_the_frequent_concept(indexing, method):
    nlp = indexing(method)
    assert chosen(nlp, about(nlp, "drugf", "drugb")) == {"drugf"}


@pytest.mark.parametrize("method", sorted(CONFIGS))
def test_saves_reloads_and_pickles(indexing, method, tmp_path):
    nlp = indexing(method)
    nlp.to_disk(tmp_path)
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    index = nlp(about(nlp, "drugf", "ester"))._.mesh_index
    assert index and all(0 < score <= 1 for _, score in index)
    for copy in spacy.load(tmp_path), from_bytes, pickle.loads(pickle.dumps(nlp)):
        assert copy(about(copy, "drugf", "ester"))._.mesh_index == index
        assert [doc._.mesh_index for doc in copy.pipe(["", " ", "No drug 😀"])] == [[]] * 3


def test_tfidf_of_a_worked_example(indexing):
    nlp = pickle.loads(pickle.dumps(indexing("tfidf")))
    indexer = nlp.get_pipe("bionen_indexer")
    indexer.method.thresholds = numpy.array([0.5, 2.0])
    scores = indexer.scores(linked(nlp, "drugk drugk druga ester"))
    # Of 36 training documents, none links to drugk, 12 to druga, and all to a child of the family.
    unseen = numpy.log(37) + 1
    ratios = {
        "drugk": 2 / 4 * unseen / 0.5,
        "family": 3 / 4 * 1 / 2.0,
        # It is linked to, and the ester's parent: the worse of the two counts.
        "druga": min(1 / 4 * (numpy.log(37 / 13) + 1) / 0.5, 1 / 4 * unseen / 2.0),
    }
    assert scores == pytest.approx({ID[name]: r / (1 + r) for name, r in ratios.items()})


def test_the_ensemble_takes_the_mean(indexing):
    nlp = indexing("ensemble")
    indexer = nlp.get_pipe("bionen_indexer")
    article = indexer.article(about(nlp, "drugf", "drugb"))
    first, second = (member.scores(article) for member in indexer.method.members)
    assert indexer.method.scores(article) == pytest.approx(
        {row: (first[row] + second[row]) / 2 for row in first}
    )


def test_a_bag_s_sentence_has_the_paper_s_markers():
    sentence = Sentence(["abc", "de", "fghijk", "lmno"], 2, 3, "xy z")
    marked = marked_pieces(sentence, list, context=3, max_mention=4)
    shown = "".join(f"[{p.name}]" if isinstance(p, Marker) else p for p in marked)
    assert shown == "cde[BOM]fg[SHORT]k[CSEP]xyz[EOM]lmn"


def test_a_body_counts_as_much_as_an_abstract():
    sections = [(0, 10, "TITLE"), (10, 200, "ABSTRACT"), (200, 1200, "METHODS")]
    weights = token_weights(4000, [*sections, (1200, 3700, "RESULTS"), (3700, 4000, "REF")])
    assert weights[[0, 10, 200, 1200, 3700]].tolist() == pytest.approx([1, 1, 0.05, 0.1, 0])


def test_the_threshold_is_a_setting(indexing, tmp_path):
    indexing("ranker").to_disk(tmp_path)
    nlp = spacy.load(tmp_path, config={"components.bionen_indexer.threshold": 0.0})
    assert {"drugl", "family"} < chosen(nlp, about(nlp, "drugk", "drugl"))


def test_refuses_what_it_cannot_use(indexing, tmp_path):
    nlp = spacy.blank("en")
    indexer = nlp.add_pipe("bionen_indexer")
    with pytest.raises(InputError, match="has learned nothing yet"):
        nlp("drugk")
    with pytest.raises(InputError, match="trained with another `method`"):
        indexer.from_bytes(indexing("linked").get_pipe("bionen_indexer").to_bytes())
    indexing("ranker").get_pipe("bionen_indexer").to_disk(tmp_path)
    state = srsly.read_msgpack(tmp_path / "method")
    srsly.write_msgpack(tmp_path / "method", state | {"format_version": 2})
    with pytest.raises(InputError, match="newer format"):
        indexer.from_disk(tmp_path)


@pytest.mark.parametrize("name", ["headings", "method"])
def test_a_damaged_file_is_refused(indexing, tmp_path, name):
    indexing("ranker").to_disk(tmp_path)
    path = tmp_path / "bionen_indexer" / name
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="bionen_indexer: its files are damaged"):
        spacy.load(tmp_path)
