import pytest

from core.memory.tattoo import Tattoo
from core.protocols.task import SearchHit
from core.text.document import Document
from tools.retrieval.index import index_for

STORY = (
    "Rain fell all week. Mara Voss leads Project Heron. The rain stopped.\n\n"
    "Project Heron runs on server KX-42. KX-42 stands in Lindau. Lindau has 140 unsafe boats. "
    "Otto Brandt lives in Ghent."
)


def test_a_hit_says_where_it_is(call):
    (hit,) = call("bm25_search", query="bridges opening", texts=["Cats sleep.", "The bridge opened."]).result
    assert hit.pop("score") > 0
    assert hit == {"text": "The bridge opened.", "source": "2.txt", "ref": "d2:0-18", "start": 0, "end": 18}


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("서울 인구", "서울의 인구는 많다."),
        ("首都", "東京は日本の首都です。"),
        ("猫", "私の猫は白い。"),
        ("STRASSE", "Die Straße ist lang."),
        ("estacao", "A estação fechou."),
        ("Ha\u0300 Nội", "Hà Nội là thủ đô."),
        ("किताब", "यह किताब है।"),
        ("1420", "It is 1,420 m long."),
        ('"KX-42" OR (*', "Server KX-42 is down."),
    ],
)
def test_finds_words_in_any_script(call, query, text):
    for texts in ([text], ["Nothing here. 부산 항구. 大阪。", text]):
        assert [hit["text"] for hit in call("bm25_search", query=query, texts=texts).result] == [text]


def test_rare_words_rank_first_and_the_index_is_kept():
    index = index_for([Document(name="a", text=STORY)], words=1)
    assert index.search("rain boats", 1)[0].passage.text == "Lindau has 140 unsafe boats."
    assert index is index_for([Document(name="a", text=STORY)], words=1)


def test_no_match_is_a_result_but_no_documents_is_an_error(call):
    assert call("bm25_search", query="zebra", texts=[STORY]).result == []
    assert call("bm25_search", query="zebra", texts=["..."]).result == []
    assert "no documents" in call("bm25_search", query="zebra").error
    assert "blank" in call("bm25_search", query=" ", texts=[STORY]).error


def test_graph_follows_a_chain_to_its_last_fact(call):
    (path,) = call("graph", entity="voss", texts=[STORY]).result
    assert path["entities"] == ["Mara Voss", "Project Heron", "KX-42", "Lindau"]
    assert path["passages"][-1]["text"] == "Lindau has 140 unsafe boats."


def test_graph_links_through_active_assertions_only(call):
    tattoo = Tattoo().add("Otto Brandt hired Mara Voss.", "proposer")
    link = {"entity": "Ghent", "target": "Project Heron", "texts": [STORY]}
    assert call("graph", tattoo=tattoo, **link).evidence[1] == "a1"
    assert call("graph", tattoo=tattoo, hops=2, **link).result == []
    assert call("graph", tattoo=tattoo.change("a1", status="refuted"), **link).result == []


def test_graph_suggests_names(call):
    hint = call("graph", entity="Nobody", texts=[STORY]).hint
    assert "Project Heron" in hint
    assert "Rain" not in hint


@pytest.mark.parametrize(
    ("quote", "found", "elsewhere"),
    [
        ("“lindau has\n140 unsafe boats.”", True, None),
        ("40 unsafe", False, None),
        ("safe boats", False, None),
        ("Rain fell", False, "d1:0-9"),
    ],
)
def test_evidence_checks_a_quote(call, quote, found, elsewhere):
    tattoo = Tattoo().add("Boats.", "proposer", evidence=[f"d1:{STORY.index('Lindau has')}-{len(STORY)}"])
    result = call("evidence", ref="a1", quote=quote, texts=[STORY], tattoo=tattoo).result
    assert (result["quote_found"], result["found_elsewhere"]) == (found, elsewhere)


def test_evidence_of_unsourced_and_unknown_references(call):
    tattoo = Tattoo().add("A guess.", "proposer", evidence=["calculator"])
    assert call("evidence", ref="a1", tattoo=tattoo).text == "a1 cites no source text."
    assert call("evidence", ref="a9", tattoo=tattoo).hint == "Use one of: a1"


def test_evidence_resolves_cached_and_canned_pages(call):
    (url,) = call("web_search", query="Velmora").evidence
    assert call("evidence", ref=url, quote="opened in 1987").result["quote_found"]
    pages = (SearchHit(title="T", url="page-1", text="東京は首都です。"),)
    assert call("evidence", ref="page-1", quote="首都", pages=pages).result["quote_found"]
