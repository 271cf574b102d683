import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_bionen.abbreviations import find_definitions
from spacy_bionen.composites import readings
from spacy_bionen.formats.corpus import read_corpus
from spacy_bionen.spelling import name_key
from spacy_bionen.tokenizer import create_tokenizer, sentence_starts
from spacy_bionen.typos import keys_one_slip_away

tokenize = create_tokenizer()(spacy.blank("en"))


def test_marks_are_tokens_of_their_own():
    tokens = [token.text for token in tokenize("([3H]-naloxone)/Ca2+ Sjo\u0308gren’s")]
    assert " ".join(tokens) == "( [ 3H ] - naloxone ) / Ca2 + Sjo\u0308gren ’ s"


@given(st.text())
def test_tokens_keep_the_text(text):
    assert tokenize(text).text == text


@pytest.mark.parametrize("corpus", ["bc5cdr", "ncbi-disease"])
def test_gold_mentions_fall_on_token_boundaries(shared_data, corpus):
    fits = [
        doc.char_span(mention.start, mention.end) is not None
        for record in read_corpus((shared_data / corpus).iterdir())
        for doc in [tokenize(record.text)]
        for mention in record.mentions
    ]
    assert len(fits) > 6000
    assert sum(fits) / len(fits) >= 0.995


def test_sentences_start_after_stops_and_empty_lines():
    doc = tokenize("Doses of 2.5 mg, i.v. daily. Rats\nDied\n\nResults follow")
    starts = sentence_starts([t.text for t in doc], [bool(t.whitespace_) for t in doc])
    assert [doc[i].text for i in starts] == ["Rats", "Results"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Failure, Renal", "renal failures"),
        ("Sjögren’s syndrome", "Sjogren Syndrome"),
        ("β-carotene", "beta Carotene"),
        ("TNFα", "TNF-alpha"),
        ("haemorrhagic tumours", "hemorrhagic tumor"),
        ("5‐HT", "5HT"),
        ("cis\u00adplatin", "cisplatin"),
    ],
)
def test_spellings_of_a_name_share_a_key(one, other):
    assert name_key(one) == name_key(other)


def test_different_names_keep_different_keys():
    names = "hepatitis A", "hepatitis B", "IL-1", "IL-2", "Co2+", "CO2"
    assert len(set(map(name_key, names))) == len(names)


@pytest.mark.parametrize(
    ("typed", "is_slip"),
    [("morhpine", True), ("morphin", True), ("mor phine", True), ("orphine", False)],
)
def test_a_slip_keeps_the_first_letter(typed, is_slip):
    assert (name_key("Morphine") in keys_one_slip_away(typed)) == is_slip


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("hip, knee and hand pain", ("hip pain", "knee pain", "hand pain")),
        ("hepatitis B/C", ("hepatitis B", "hepatitis C")),
        ("acute renal and/or liver failure", ("acute renal failure", "acute liver failure")),
        ("nausea or vomiting", ("nausea", "vomiting")),
    ],
)
def test_readings_of_a_composite(text, parts):
    assert parts in readings(text)
    assert not any(map(readings, parts))


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("Acute kidney injury (AKI) is common.", [("AKI", "Acute kidney injury")]),
        ("We gave 5-fluorouracil (FU; n = 12).", [("FU", "5-fluorouracil")]),
        ("Rats got CsA (cyclosporine A) daily.", [("CsA", "cyclosporine A")]),
        ("Two adverse events (AEs) occurred.", [("AEs", "adverse events")]),
        ("On combined oral contraceptives (COCs).", [("COCs", "combined oral contraceptives")]),
        ("He had heart\nfailure [HF] too.", [("HF", "heart\nfailure")]),
        ("Men with myotonic dystrophy (DM) tire.", [("DM", "myotonic dystrophy")]),
        ("We added sodium gluconate (Sigma) and 10 mM mannitol (10 mM).", []),
        ("With aspirin (n = 41) or placebo (p < 0.05).", []),
        ("Poly(A) tails (see below", []),
        ("(AKI) came first ) ( ()", []),
        ("It was acute. Kidney injury (AKI) followed.", []),
    ],
)
def test_abbreviations(text, pairs):
    assert [(short.text, long.text) for short, long in find_definitions(tokenize(text))] == pairs


@given(st.text("aAbB1 ()[],.-\nİ", max_size=40))
def test_a_long_form_is_longer_than_its_short_form(text):
    assert all(len(short.text) < len(long.text) for short, long in find_definitions(tokenize(text)))
