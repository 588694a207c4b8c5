import pytest
from langchain_core.documents import Document
from langchain_tests import integration_tests, unit_tests

from bidaf_keras import Collection
from bidaf_keras.integrations.langchain import BiDAFRetriever, BiDAFTool
from tests.helpers import CONTEXT, QUESTION

OTHERS = ["The mill was built of brick.", "The lighthouse keeper bakes bread.", "When it rains, the yard floods."]
COLLECTION = Collection([*OTHERS, CONTEXT])
DOCUMENTS = [
    Document(" "),
    *map(Document, OTHERS),
    Document(CONTEXT, id="d7", metadata={"source": "coast.pdf", "page": 0, "ticket": 7}),
]


def call(tool, question):
    return tool.invoke({"type": "tool_call", "id": "1", "name": tool.name, "args": {"question": question}})


class TestTheStandardRetriever(integration_tests.RetrieversIntegrationTests):
    retriever_constructor = BiDAFRetriever
    retriever_constructor_params = {"collection": COLLECTION}  # noqa: RUF012
    retriever_query_example = QUESTION


class TheTool:
    tool_constructor = BiDAFTool
    tool_constructor_params = {"collection": COLLECTION}  # noqa: RUF012
    tool_invoke_params_example = {"question": QUESTION}  # noqa: RUF012


class TestTheStandardToolsSchema(TheTool, unit_tests.ToolsUnitTests):
    pass


class TestTheStandardToolsCalls(TheTool, integration_tests.ToolsIntegrationTests):
    pass


async def test_the_retriever_keeps_the_callers_metadata(reader):
    retriever = BiDAFRetriever.from_documents(DOCUMENTS, reader=reader)
    [best] = retriever.invoke(QUESTION, k=1)
    assert best.page_content == CONTEXT and best.metadata["answer"] == "1874"
    assert best.metadata.items() >= {"source": "coast.pdf", "page": 0, "ticket": 7, "document_id": "d7"}.items()
    assert await retriever.ainvoke(QUESTION, k=1) == [best]


def test_the_tool_cites_its_source_and_keeps_the_metadata(reader):
    message = call(BiDAFTool.from_documents(DOCUMENTS, reader=reader, k=1), QUESTION)
    assert message.content.startswith("Answer: 1874\n") and message.content.endswith("Source: coast.pdf")
    [sentence] = message.artifact
    assert sentence.page_content == "The lighthouse was built in 1874 from local granite."
    assert sentence.metadata["ticket"] == 7


def test_the_agent_is_told_of_its_mistake_and_of_a_lack_of_answers(reader):
    tool = BiDAFTool(collection=COLLECTION, reader=reader, min_score=1)
    message = call(tool, " ")
    assert (message.status, message.content) == ("error", "The question is blank.")
    assert call(tool, "Who won the chess final?").content == "The documents give no answer."


@pytest.mark.parametrize("documents", [[], [Document(" ")]])
def test_no_documents_give_no_answers(reader, documents):
    assert BiDAFRetriever.from_documents(documents, reader=reader).invoke(QUESTION) == []
    assert call(BiDAFTool.from_documents(documents, reader=reader), QUESTION).artifact == []
