"""BioCreative VII's measures, each on an example that is worked out here."""

import pytest

from spacy_bionen.errors import InputError
from spacy_bionen.formats.corpus import read_parents
from spacy_bionen.formats.records import Heading, Mention, Record
from spacy_bionen.scoring.approximate import Hierarchy
from spacy_bionen.scoring.report import Outcome, score, score_indexing

#        root
#       /    \
#    acid    salt         other
#    /  \    /  \
#   a    both    s
#   |
#   a1
PARENTS = {
    "acid": ["root"],
    "salt": ["root"],
    "a": ["acid"],
    "a1": ["a"],
    "both": ["acid", "salt"],
    "s": ["salt"],
}
HIERARCHY = Hierarchy(lambda concept: PARENTS.get(concept, []))


def figures(report, measure):
    own = report[measure]["all"]["all"]
    return pytest.approx((own["precision"], own["recall"], own["f1"]))


def mentions(*ids):
    return [Mention(0, 1, "C", (concept,)) for concept in ids]


def test_spans_match_strictly_or_by_any_overlap():
    gold = [Mention(*at, "C") for at in [(0, 4), (5, 9), (10, 14), (20, 24)]]
    # Exact; over two gold ones; touching one; and inside one, but with another label.
    predicted = [
        Mention(0, 4, "C"),
        Mention(8, 11, "C"),
        Mention(24, 26, "C"),
        Mention(21, 22, "D"),
    ]
    report = score([Outcome(Record("1", "x" * 30, gold), predicted, [])], ["C", "D"])
    assert figures(report, "spans") == (1 / 4, 1 / 4, 1 / 4)
    assert figures(report, "approximate_spans") == (2 / 4, 3 / 4, 3 / 5)


@pytest.mark.parametrize(
    ("gold", "predicted", "more_gold", "more_predicted"),
    [
        ("a", "a", "", ""),
        ("a1", "acid", "a acid", ""),
        ("a1", "s", "a acid root", "salt root"),
        # Of two parents, only the one that leads to the other set.
        ("both", "s", "salt", "salt"),
        # "a" has met itself, and is also the nearest to "both".
        ("a", "a both", "acid", "acid"),
        ("a", "other", "", ""),
        ("a", "", "", ""),
    ],
)
def test_sets_extend_to_their_lowest_common_ancestors(gold, predicted, more_gold, more_predicted):
    assert HIERARCHY.extended(set(gold.split()), set(predicted.split())) == (
        set(f"{gold} {more_gold}".split()),
        set(f"{predicted} {more_predicted}".split()),
    )


def test_a_cycle_of_parents_ends():
    cycle = Hierarchy({"x": ["y"], "y": ["x"]}.__getitem__)
    assert cycle.extended({"x"}, {"y"}) == ({"x", "y"}, {"x", "y"})


def test_strict_ids_are_micro_averaged_and_approximate_ids_by_document():
    outcomes = [
        Outcome(Record("1", "x", mentions("a1", "a1")), mentions("acid"), []),
        Outcome(Record("2", "x", mentions("s", "other")), mentions("s"), []),
        Outcome(Record("3", "x"), [], []),
    ]
    report = score(outcomes, ["C"], hierarchy=HIERARCHY)
    assert figures(report, "document_ids") == (1 / 2, 1 / 3, 2 / 5)
    # The first has {a1, a, acid} against {acid}, and the second stays as it is.
    assert figures(report, "approximate_document_ids") == (
        1,
        (1 / 3 + 1 / 2) / 2,
        (1 / 2 + 2 / 3) / 2,
    )


def test_an_id_under_another_type_is_wrong():
    outcome = Outcome(Record("1", "x", mentions("a")), [Mention(0, 1, "D", ("a",))], [])
    report = score([outcome], ["C", "D"], hierarchy=HIERARCHY)
    for measure in "document_ids", "approximate_document_ids":
        assert figures(report, measure) == (0, 0, 0)


def test_indexing_leaves_out_documents_that_nobody_indexed():
    outcomes = [
        Outcome(Record("1", "x", headings=[Heading("a"), Heading("s")]), [], [], ["a", "salt"]),
        Outcome(Record("2", "x"), [], [], ["other"]),
    ]
    report = score_indexing(outcomes, HIERARCHY)
    assert figures(report, "indexing") == (1 / 2, 1 / 2, 1 / 2)
    # {a, s, salt} against {a, salt}.
    assert figures(report, "approximate_indexing") == (1, 2 / 3, 4 / 5)


@pytest.mark.parametrize("text", ["[]", '{"a": "b"}', '{"a": [1]}', '{"a": ['])
def test_a_bad_table_of_parents_is_named(tmp_path, text):
    (tmp_path / "parents.json").write_text(text)
    with pytest.raises(InputError, match=r"parents\.json: expected a JSON object"):
        read_parents(tmp_path / "parents.json")
