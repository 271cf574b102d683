"""The int8 path of the transformer, and the small encoder."""

import numpy
import pytest
import torch

from spacy_bionen.models.shim import shim_of

from .. import toy

TEXTS = [toy.record(sentence).text for sentence in toy.SENTENCES]


def states(nlp):
    (data,) = nlp.get_pipe("transformer").predict([nlp.make_doc(TEXTS[0])]).doc_data
    return data.model_output["last_hidden_state"]


def test_int8_is_near_torch_and_follows_fine_tuning(make_nlp):
    fast, plain = make_nlp(), make_nlp(**{"components.transformer.model.quantize": False})
    untrained = states(fast)
    toy.train(fast, steps=20)
    plain.get_pipe("transformer").model.from_bytes(fast.get_pipe("transformer").model.to_bytes())
    assert 0 < numpy.abs(states(fast) - states(plain)).max() < 0.05
    assert numpy.abs(states(fast) - untrained).max() > 0.5


def test_a_result_does_not_depend_on_its_batch(trained):
    alone = [toy.results(trained(text)) for text in TEXTS]
    assert any(alone) and list(map(toy.results, trained.pipe(TEXTS))) == alone


def test_annotating_leaves_the_number_of_threads_as_it_was(trained):
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        trained(TEXTS[0])
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)


def test_the_small_encoder_reads_neither_white_space_nor_a_neighbouring_document(make_nlp):
    nlp = make_nlp("cnn")
    model = nlp.get_pipe("tok2vec").model
    plain, broken = model.predict([nlp.make_doc("We saw rats"), nlp.make_doc("We saw\nrats")])
    assert (plain == broken[[0, 1, 3]]).all()

    def encode(pieces, owners):
        rows = torch.tensor(pieces)
        flags = torch.zeros(len(rows), len(shim_of(model).module.feature_vectors))
        inputs = rows, torch.arange(len(rows)), rows[:, None].repeat(1, 2), flags
        return shim_of(model).module(*inputs, torch.tensor(owners)).detach().numpy()

    alone = encode([5, 6], [0, 0])
    assert encode([5, 6, 7], [0, 0, 1])[:2] == pytest.approx(alone, abs=1e-5)
    assert encode([5, 6, 7], [0, 0, 0])[:2] != pytest.approx(alone, abs=1e-5)
