"""Every config of configs/papers/, on the toy encoder."""

import contextlib
from functools import cache

import numpy
import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training.initialize import init_nlp
from thinc.api import Adam

from scripts import fit
from scripts.papers.systems import SYSTEMS
from spacy_bionen import build_kb
from spacy_bionen.errors import InputError
from spacy_bionen.models.shim import shim_of

from .. import toy
from ..conftest import ROOT

STEMS = sorted(path.stem for path in (ROOT / "configs" / "papers").glob("*.cfg"))
# These learn the toy corpus. Each of the others has the parts of one of them.
TAUGHT = {
    "tagger_joint": 150,
    "tagger_concepts": 150,
    "tagger_frozen_ner": 60,
    "tti_tagger_ensemble": 120,
    "span_max_width_cls_joint": 80,
    "biosyn": 20,
    "context_lstm_dense": 60,
    "tti_linker": 40,
}
FEW_STEPS = 4


def lowered_windows(section):
    if section.get("window") == 512:
        section.update(window=128, stride=32)
    for value in section.values():
        if isinstance(value, dict):
            lowered_windows(value)


@pytest.fixture(scope="module")
def paper(toy_project, tmp_path_factory):
    """Gives a config's trained pipeline, and the folder in which it is saved."""

    def initialized(stem):
        with contextlib.chdir(ROOT):
            config = fit.merged_config(str(toy_project / "encoder"), stem)
        lowered_windows(config)
        if stem in TAUGHT and "bionen_linker" in config["components"]:
            # A random encoder's first piece is nearly the same for every name.
            config["components"]["bionen_linker"]["model"]["name_encoder"]["pooling"] = "mean"
        config["run"]["steps"] = TAUGHT.get(stem, FEW_STEPS)
        config["paths"].update(
            train=str(toy_project / "train.spacy"),
            dev=str(toy_project / "dev.spacy"),
            vocabulary=str(toy_project / "assets" / "toy.jsonl"),
        )
        if "fixed_names" in config["initialize"]["components"].get("bionen_linker", {}):
            config["paths"]["fixed_names"] = str(trained("biosyn")[1])
        return init_nlp(config)

    @cache
    def trained(stem):
        nlp, folder = initialized(stem), tmp_path_factory.mktemp(stem)
        toy.train(nlp, TAUGHT.get(stem, FEW_STEPS))
        # As a finished run is saved: with nothing that points to the machine that trained it.
        paths = nlp.config["paths"]
        nlp.config["paths"] = dict.fromkeys(paths)
        nlp.to_disk(folder)
        nlp.config["paths"] = paths
        return nlp, folder

    trained.initialized = initialized
    return trained


def annotated(nlp, marked_up):
    """A linker with no recognizer gets the gold mentions."""
    example = toy.example(nlp, marked_up)
    if not {"bionen_ner", "bionen_tagger"} & set(nlp.pipe_names):
        example.x.ents = [
            example.x.char_span(e.start_char, e.end_char, e.label) for e in example.y.ents
        ]
    return nlp(example.x)


def weights(model):
    return [shim.weights() for node in model.walk() for shim in node.shims]


def test_every_config_has_its_facts():
    assert sorted(SYSTEMS) == STEMS


@pytest.mark.parametrize("stem", STEMS)
def test_trains_saves_reloads_and_annotates(paper, stem):
    nlp, folder = paper(stem)
    loaded = spacy.load(folder)
    for sentence in toy.SENTENCES:
        doc = annotated(loaded, sentence)
        assert toy.results(doc) == toy.results(annotated(nlp, sentence))
        assert "bionen_linker" not in nlp.pipe_names or all(ent.kb_id_ for ent in doc.ents)
    odd = list(loaded.pipe(["", " \n", "Aspirin\n\n😀 " + "x-" * 300]))
    assert len(DocBin(docs=[doc, *odd], store_user_data=True).to_bytes()) < 100_000


@pytest.mark.parametrize("stem", TAUGHT)
def test_learns(paper, stem):
    nlp, _ = paper(stem)
    # Not the third: its "kidney failure" is near a composite, which no linker is taught to avoid.
    for sentence in *toy.SENTENCES[:2], toy.SENTENCES[3]:
        gold, doc = toy.record(sentence), annotated(nlp, sentence)
        assert [(e.text, e.label_) for e in doc.ents] == [
            (gold.text_of(m), m.label) for m in gold.mentions
        ]
        has_ids = stem not in ("tagger_frozen_ner", "tti_tagger_ensemble")
        assert [tuple(e._.kb_ids) for e in doc.ents] == [m.ids * has_ids for m in gold.mentions]


@pytest.mark.parametrize(
    ("stem", "context_learns", "names_learn"),
    [
        ("context_fixed", True, False),
        ("context_lstm", False, True),
        ("context_two_encoders", True, True),
    ],
)
def test_which_encoder_learns(paper, stem, context_learns, names_learn):
    nlp = paper.initialized(stem)
    models = nlp.get_pipe("transformer").model, nlp.get_pipe("bionen_linker").model.layers[0]
    before = list(map(weights, models))
    toy.train(nlp, 2)
    changed = [weights(model) != old for model, old in zip(models, before, strict=True)]
    assert changed == [context_learns, names_learn]


def test_only_the_sparse_variant_learns_its_weight(paper):
    scores = (
        paper(s)[0].get_pipe("bionen_linker").model.get_ref("score")
        for s in ("biosyn", "biosyn_dense")
    )
    sparse, dense = (shim_of(score).module.sparse_weight.item() for score in scores)
    assert sparse > 0 == dense


def test_the_ensemble_averages_its_members_probabilities(paper):
    nlp, _ = paper("tti_tagger_ensemble")
    model, docs = nlp.get_pipe("bionen_tagger").model, [nlp.make_doc("Cold budget headache")]
    own = [model.ops.softmax(member.predict(docs)[0]) for member in model.layers]
    assert not numpy.allclose(own[0], own[1], atol=1e-4)
    assert numpy.allclose(numpy.exp(model.predict(docs)[0]), numpy.mean(own, axis=0), atol=1e-5)


@pytest.mark.parametrize(
    ("stem", "is_mean"), [("tti_linker", True), ("tti_linker_no_overwriting", False)]
)
def test_overwriting_gives_a_concept_its_names_mean(paper, stem, is_mean):
    nlp = paper.initialized(stem)
    linker = nlp.get_pipe("bionen_linker")
    # With no optimizer nothing else changes a weight.
    for _ in range(nlp.config["run"]["steps"]):
        linker.update([toy.example(nlp, toy.SENTENCES[0])])
    table = shim_of(linker.model.get_ref("table")).module.vectors.weight.detach().numpy()
    mean = linker.model.predict(["Doxorubicin", "adriamycin"]).mean(axis=0)
    assert (
        numpy.allclose(table[linker.kb.answers.index(["MESH:D004317"])], mean, atol=0.01) == is_mean
    )


def test_abbreviations_can_be_switched_off(paper):
    def last_id(resolves):
        config = {"components.bionen_linker.resolve_abbreviations": resolves}
        nlp = spacy.load(paper("tti_linker")[1], config=config)
        return [
            annotated(nlp, f"With [{name}={concept}] (HF) [HF={concept}] went.").ents[-1].kb_id_
            for name, concept in (("heart failure", "D006333"), ("head pain f", "D006261"))
        ]

    assert last_id(True) == ["MESH:D006333", "MESH:D006261"]
    assert len(set(last_id(False))) == 1


@pytest.mark.parametrize("stem", ["biosyn", "tti_linker"])
def test_links_bare_names_and_refuses_a_knowledge_base(paper, stem, toy_project, tmp_path):
    nlp, _ = paper(stem)
    linker = nlp.get_pipe("bionen_linker")
    assert [link["name"] for link in linker.link_names(["adriamycin", ""])] == ["Doxorubicin", None]
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert copy.get_pipe("bionen_linker").link_names(["cold"]) == linker.link_names(["cold"])
    with pytest.raises(InputError, match="takes no knowledge base"):
        linker.set_kb(toy_project / "kb")
    with pytest.raises(InputError, match="one of the papers'"):
        build_kb(toy_project / "assets" / "toy.jsonl", tmp_path / "kb", model=nlp)


def test_a_tagger_s_classes_come_from_the_whole_corpus(paper):
    """spaCy initializes with only the first examples of a streamed corpus."""
    config = paper("tagger_concepts")[0].config.copy()
    config["initialize"]["components"]["bionen_tagger"]["documents"]["limit"] = 2
    nlp = spacy.util.load_model_from_config(config.interpolate())
    examples = [toy.example(nlp, sentence) for sentence in toy.SENTENCES]
    nlp.initialize(lambda: examples[:1], sgd=Adam())
    nlp.update(examples[:2])
    with pytest.raises(InputError, match='has no class for "kidney failure"'):
        nlp.update(examples[2:3])
