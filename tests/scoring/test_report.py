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
        "lenient_at_1": 2 / 3,
        "strict_at_5": 2 / 3,
        "lenient_at_5": 2 / 3,
        "gold": 3,
    }


def test_passages_with_one_id_are_one_document():
    found = [Mention(0, 1, "C", ("c1",))]
    outcomes = [Outcome(Record("1", "a", found), [], []), Outcome(Record("1", "b"), found, [])]
    report = score(outcomes, ["C"])
    assert report["document_ids"]["all"]["all"]["f1"] == 1
    assert report["spans"]["all"]["all"]["f1"] == 0
