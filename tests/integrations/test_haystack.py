from pathlib import Path

import pytest
from haystack import Document, Pipeline
from haystack.components.retrievers import InMemoryBM25Retriever
from haystack.document_stores.in_memory import InMemoryDocumentStore

from bidaf_keras.integrations.haystack import BiDAFReader
from tests.helpers import CONTEXT, QUESTION

LIGHTHOUSE = Document(content=f"Contents.\f{CONTEXT}", meta={"ticket": 7, "page_number": 3})
BREAD = Document(content="Yeast was known when bread was first baked.")
WITHOUT_TEXT = [Document(content=None), Document(content=" \n")]


@pytest.fixture(scope="module")
def component():
    return BiDAFReader(top_k=3, stride=128, device=None)


def test_an_answer_points_into_the_callers_document(component):
    best = component.run(QUESTION, [*WITHOUT_TEXT, BREAD, LIGHTHOUSE], max_seq_length=384)["answers"][0]
    assert (best.query, best.data) == (QUESTION, "1874") and best.document is LIGHTHOUSE
    assert LIGHTHOUSE.content[best.document_offset.start : best.document_offset.end] == "1874"
    assert best.context[best.context_offset.start : best.context_offset.end] == "1874"
    assert best.meta == {"ticket": 7, "page_number": 3, "answer_page_number": 4}
    assert "answer_page_number" not in LIGHTHOUSE.meta


def test_no_answer_and_the_threshold(component):
    best, none = component.run(QUESTION, [LIGHTHOUSE], top_k=1)["answers"]
    assert (none.data, none.document, none.score) == (None, None, pytest.approx(1 - best.score))
    assert component.run(QUESTION, [LIGHTHOUSE], top_k=1, no_answer=False)["answers"] == [best]
    assert component.run(QUESTION, [LIGHTHOUSE], top_k=1, score_threshold=best.score)["answers"] == [best]
    assert component.run("Who won the chess final?", [LIGHTHOUSE])["answers"][0].data is None


@pytest.mark.parametrize("documents", [[], WITHOUT_TEXT])
def test_no_documents_give_no_answers(component, documents):
    assert component.run(QUESTION, documents) == {"answers": []}


def test_a_pipeline_is_saved_and_loaded(monkeypatch):
    store = InMemoryDocumentStore()
    store.write_documents([BREAD, LIGHTHOUSE])
    pipeline = Pipeline()
    pipeline.add_component("retriever", InMemoryBM25Retriever(store))
    pipeline.add_component("reader", BiDAFReader(top_k=1, no_answer=False, score_threshold=0.01, provider="cpu"))
    pipeline.connect("retriever.documents", "reader.documents")
    monkeypatch.setenv("HAYSTACK_DESERIALIZATION_ALLOWLIST", "bidaf_keras.*")
    loaded = Pipeline.loads(pipeline.dumps())
    assert loaded.dumps() == pipeline.dumps()
    [answer] = loaded.run({"query": QUESTION})["reader"]["answers"]
    assert (answer.data, answer.document.id, answer.meta["ticket"]) == ("1874", LIGHTHOUSE.id, 7)


def test_paths_are_saved_as_text_and_a_misspelt_setting_is_refused():
    assert BiDAFReader([Path("mine"), "bundled"]).to_dict()["init_parameters"]["model"] == ["mine", "bundled"]
    with pytest.raises(TypeError, match="no argument 'topk'"):
        BiDAFReader(topk=3)
