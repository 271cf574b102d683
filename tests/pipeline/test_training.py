import numpy
import pytest
import spacy
import torch
from spacy.training import Example

from spacy_bionen.errors import InputError
from spacy_bionen.models import precision
from spacy_bionen.models.shim import shim_of
from spacy_bionen.training.chunks import create_chunked_corpus

from .. import toy

NER = "components.bionen_ner"
LINKER = "components.bionen_linker"


def test_overfits_and_reloads(trained, tmp_path):
    trained.to_disk(tmp_path)
    from_bytes = spacy.util.load_model_from_config(trained.config).from_bytes(trained.to_bytes())
    copies = [trained, spacy.load(tmp_path), from_bytes]
    # The ambiguous name has a test of its own.
    for gold in (toy.record(sentence) for sentence in toy.SENTENCES if "cold" not in sentence):
        doc = trained(gold.text)
        found = [(text, label, sorted(ids)) for text, label, ids in toy.links(doc)]
        assert found == [(gold.text_of(m), m.label, sorted(m.ids)) for m in gold.mentions]
        assert all(toy.results(nlp(gold.text)) == toy.results(doc) for nlp in copies)


def test_spacy_scores_a_pipeline(trained):
    right, wrong = toy.SENTENCES[0], toy.SENTENCES[0].replace("D006261", "D006333")
    scores = trained.evaluate([toy.example(trained, text) for text in (right, wrong)])
    assert (scores["ents_f"], scores["links_f"]) == (1, 0.75)


def encoder_gradient(nlp, sentence):
    torch.manual_seed(0)
    nlp.update([toy.example(nlp, sentence)], sgd=False)
    return shim_of(nlp.get_pipe("transformer").model).module.feature_vectors.grad.numpy()


def test_both_losses_reach_the_encoder_by_their_weights(make_nlp, monkeypatch):
    # Rounded to bfloat16, gradients do not add up.
    monkeypatch.setattr(precision, "_has_bfloat16", lambda device: False)

    def gradient(ner, linker):
        nlp = make_nlp(**{f"{NER}.loss_weight": ner, f"{LINKER}.loss_weight": linker})
        return encoder_gradient(nlp, toy.SENTENCES[0])

    from_ner, from_linker = gradient(1.0, 0.0), gradient(0.0, 1.0)
    assert from_ner.any() and from_linker.any()
    assert gradient(2.0, 0.5) == pytest.approx(2 * from_ner + 0.5 * from_linker, abs=1e-3)


def test_a_batch_with_nothing_to_link_still_trains_the_encoder(make_nlp):
    assert encoder_gradient(make_nlp(), "The committee approved the budget.").any()


@pytest.mark.parametrize("encoder", ["minilm", "tok2vec"])
def test_empty_documents_in_a_batch(make_nlp, encoder):
    nlp = make_nlp(encoder)
    assert nlp.update([toy.example(nlp, "")])["bionen_ner"] == 0
    losses = nlp.update([toy.example(nlp, text) for text in ("", toy.SENTENCES[0], "\n")])
    assert losses["bionen_ner"] > 0 and losses["bionen_linker"] > 0


def test_a_type_that_a_corpus_does_not_mark_gives_no_loss(make_nlp):
    nlp = make_nlp()
    ner = nlp.get_pipe("bionen_ner")
    assert ner.labels == ("CHEMICAL", "DISEASE")

    def loss(example, logits):
        spans = ner.suggester([example.x])
        return ner.get_loss([example], (spans, numpy.array([logits], "float32")))[0]

    as_chemical, as_disease = [30, 0, 0], [0, 30, 0]
    diseases_only = toy.example(nlp, "aspirin", marked_labels=["DISEASE"])
    assert loss(diseases_only, as_chemical) == pytest.approx(0)
    assert loss(diseases_only, as_disease) > 20
    assert loss(toy.example(nlp, "aspirin"), as_chemical) > 20
    assert loss(Example.from_dict(nlp.make_doc("aspirin"), {}), as_disease) == pytest.approx(0)


@pytest.mark.parametrize(
    "overrides",
    [
        {f"{NER}.model.pooler.poolings": ["average", "max", "attention", "width", "cls"]},
        {
            "components.transformer.model.case_features": None,
            "components.transformer.model.dictionary_features": None,
            f"{NER}.model.dictionary_features": None,
        },
        {
            "components.transformer.model": {
                "@architectures": "spacy-transformers.TransformerModel.v3",
                "name": "encoder",
                "get_spans": {"@span_getters": "spacy-transformers.doc_spans.v1"},
            },
            f"{NER}.model.tok2vec": {
                "@architectures": "spacy-transformers.TransformerListener.v1",
                "pooling": {"@layers": "reduce_mean.v1"},
            },
        },
    ],
    ids=["all poolings", "no features", "stock transformer"],
)
def test_other_configs_learn_and_reload(make_nlp, toy_project, monkeypatch, tmp_path, overrides):
    monkeypatch.chdir(toy_project)
    nlp = make_nlp(**overrides)
    toy.train(nlp, steps=80)
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)(toy.record(toy.SENTENCES[0]).text)
    assert [ent.kb_id_ for ent in doc.ents] == ["MESH:D001241", "MESH:D006261"]


@pytest.mark.parametrize("encoder", ["scibert", "biobert", "biomedbert", "sapbert"])
def test_overlays_of_other_encoders_train_with_the_toy_in_their_place(make_nlp, encoder):
    assert encoder_gradient(make_nlp(encoder), toy.SENTENCES[0]).any()


@pytest.mark.parametrize(
    ("encoder", "overrides", "message"),
    [
        ("minilm", {"paths.dictionary": "gone"}, r"dictionary \(gone\).*run dictionary"),
        ("minilm", {"paths.name_encoder": "gone"}, r"name encoder \(gone\).*run align"),
        ("minilm", {"paths.kb": "gone"}, "knowledge base gone is missing.*bionen kb build"),
        ("minilm", {"paths.stand_ins": "gone"}, r"stand-ins \(gone\).*run stand-ins"),
        ("minilm", {"paths.train": "gone"}, r"corpus \(gone\).*run convert"),
        ("minilm", {"components.transformer.model.window": 129}, "128 wordpieces at most"),
        ("tok2vec", {f"{NER}.model.pooler.poolings": ["cls"]}, "gives a CLS vector"),
    ],
)
def test_a_wrong_setting_names_the_remedy(make_nlp, encoder, overrides, message):
    with pytest.raises(InputError, match=message):
        make_nlp(encoder, **overrides)


def test_chunks_keep_every_mention(trained, toy_project):
    def examples(max_tokens):
        return list(create_chunked_corpus(str(toy_project / "train.spacy"), max_tokens)(trained))

    def mentions(found):
        return sorted((ent.text, ent.kb_id_) for example in found for ent in example.y.ents)

    whole, chunks = examples(1000), examples(3)
    assert len(chunks) == 2 * len(whole)
    assert mentions(chunks) == mentions(whole) != []
