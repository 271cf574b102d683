import pytest

from spacy_bionen.formats.records import Mention, Record
from spacy_bionen.scoring.report import Outcome, score

GOLD = [
    Mention(0, 1, "D", ("d1",)),
    Mention(2, 3, "D", ("d2", "d3")),
    Mention(4, 5, "C", ()),
    Mention(6, 7, "C", ("c1",)),
]
PREDICTED = [
    Mention(0, 1, "D", ("d1",)),
    Mention(2, 3, "D", ("d2",)),
    Mention(4, 5, "C", ()),
    Mention(6, 9, "C", ("c1",)),
    Mention(8, 9, "D", ("d9",)),
    Mention(8, 9, "UNMARKED", ("u",)),
]
# The last gold mention could not be given to the linker.
LINKED = [
    Mention(0, 1, "D", ("d1",), candidates=("d1",)),
    Mention(2, 3, "D", ("d2",), candidates=("d2", "x", "x2", "x3", "d3")),
    Mention(4, 5, "C", ("c7",), candidates=("c7",)),
]


@pytest.fixture(scope="module")
def report():
    return score(
        [Outcome(Record("1", "A b c d e", GOLD), PREDICTED, LINKED)], ["C", "D"], {"a", "d"}
    )


@pytest.mark.parametrize(
    ("measure", "label", "group", "right", "predicted", "gold"),
    [
        ("spans", "all", "all", 3, 5, 4),
        ("spans", "C", "all", 1, 2, 2),
        ("spans", "all", "seen", 1, 1, 2),
        ("spans", "all", "unseen", 2, 4, 2),
        ("spans_with_ids", "all", "all", 2, 5, 4),
        ("document_ids", "all", "all", 3, 4, 4),
        ("document_ids", "D", "all", 2, 3, 3),
    ],
)
def test_worked_example(report, measure, label, group, right, predicted, gold):
    assert report[measure][label][group] == {
        "precision": right / predicted,
        "recall": right / gold,
        "f1": 2 * right / (predicted + gold),
        "gold": gold,
    }


def test_linking_leaves_out_nil_and_counts_an_unmarkable_mention_as_wrong(report):
    assert report["linking"]["all"]["all"] == {
        "strict_at_1": 1 / 3,
        "parts_at_1": 2 / 3,
        "lenient_at_1": 2 / 3,
        "strict_at_5": 2 / 3,
        "lenient_at_5": 2 / 3,
        "gold": 3,
    }


def test_by_parts_every_id_must_be_gold_and_nil_gives_way():
    gold = [Mention(i, i + 1, "D", ("a", "b")) for i in range(3)]
    linked = [
        Mention(0, 1, "D", ("a", "x"), candidates=("a", "x")),
        Mention(1, 2, "D", (), candidates=("b",)),
        Mention(2, 3, "D", (), candidates=()),
    ]
    figures = score([Outcome(Record("1", "abc", gold), [], linked)], ["D"])["linking"]["D"]["all"]
    assert (figures["parts_at_1"], figures["strict_at_1"]) == (1 / 3, 0)


def test_calibration_and_nil_of_a_worked_example():
    gold = [Mention(i, i + 1, "D", ids) for i, ids in enumerate([("a",)] * 3 + [()] * 2)]
    answers = [(("a",), 1.0), (("x",), 0.9), (("a",), 0.4), (("a",), 0.1), ((), 0.9)]
    linked = [Mention(i, i + 1, "D", ids, score=p) for i, (ids, p) in enumerate(answers)]
    figures = score([Outcome(Record("1", "abcde", gold), [], linked)], ["D"])["scores"]["D"]["all"]
    # The bins: 1.9 promised and 1 right, 0.4 and 1, 0.1 and 0.
    assert figures["calibration_error"] == pytest.approx((0.9 + 0.6 + 0.1) / 4)
    assert (figures["nil_precision"], figures["nil_recall"]) == (1, 0.5)


def test_passages_with_one_id_are_one_document():
    found = [Mention(0, 1, "C", ("c1",))]
    outcomes = [Outcome(Record("1", "a", found), [], []), Outcome(Record("1", "b"), found, [])]
    report = score(outcomes, ["C"])
    assert report["document_ids"]["all"]["all"]["f1"] == 1
    assert report["spans"]["all"]["all"]["f1"] == 0
