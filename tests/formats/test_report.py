from lxml import html

from spacy_bionen.formats.records import Mention, Record

from .test_round_trips import written


def page_of(*records):
    return html.fromstring(written(records, "html").decode())


def shown_text(paragraph):
    for tag in paragraph.find_class("tag"):
        tag.drop_tree()
    return paragraph.text_content()


def test_mentions_have_their_concepts_and_the_table_counts_them():
    zinc = Mention(0, 4, "CHEMICAL", ("MESH:D015032",), "Zinc", 0.987)
    both = Mention(0, 9, "DISEASE", ("DOID:1", "OWN:2"), "Lack", further_names=("Want",))
    page = page_of(Record("a", "zinc lack.", [both, zinc]), Record("b", "zinc", [zinc]))
    assert [tag.text_content() for tag in page.find_class("tag")][:2] == [
        "Zinc 0.99",
        "Lack + Want",
    ]
    assert [[cell.text_content() for cell in row] for row in page.xpath("//tbody/tr")] == [
        ["Zinc", "MESH:D015032", "2", "2"],
        ["Lack", "DOID:1", "1", "1"],
        ["Want", "OWN:2", "1", "1"],
    ]
    assert set(page.xpath("//@href")) == {
        "https://meshb.nlm.nih.gov/record/ui?ui=D015032",
        "https://purl.obolibrary.org/obo/DOID_1",
    }
    assert list(map(shown_text, page.find_class("text"))) == ["zinc lack.", "zinc"]


def test_markup_stays_text():
    markup = '"><script>alert(1)</script><img src=x>{{ 1 }}&amp;'
    ids = (f"MESH:{markup}", "javascript:alert(1)")
    page = page_of(Record(markup, f"{markup}\n{markup}", [Mention(3, 20, markup, ids, markup, 1)]))
    assert not page.xpath("//script | //img | //*[@src]")
    assert all(link.startswith("https://meshb.") for link in page.xpath("//@href"))
    assert page.findtext(".//h3") == markup
    assert shown_text(page.find_class("text")[0]) == f"{markup}\n{markup}"
