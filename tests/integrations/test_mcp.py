import json
import os
import re
import sys

from mcp import Client, StdioServerParameters

from bidaf_keras import Collection, Document
from bidaf_keras.integrations.mcp import make_server
from tests.helpers import CONTEXT, QUESTION, ROOT, refusal

WARRANTY = "How long is the warranty?"


def started_as_in_the_docs(path):
    [settings] = re.findall(r"```json\n(.*?)```", (ROOT / "docs/integrations.md").read_text("utf-8"), re.DOTALL)
    [server] = json.loads(settings)["mcpServers"].values()
    arguments = [str(path) if one == "/path/to/handbook" else one for one in server["args"]]
    command = {"command": sys.executable, "args": ["-m", "bidaf_keras", *arguments]}
    return Client(StdioServerParameters(**command, env=dict(os.environ), cwd=ROOT))


async def test_an_agent_asks_and_searches_a_folder():
    manual = ROOT / "examples/handbook/manual.md"
    async with started_as_in_the_docs(manual.parent) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["ask", "search"]
        assert all(tool.annotations.read_only_hint and "the kettle's handbook" in tool.description for tool in tools)

        refused = await client.call_tool("ask", {"question": " "})
        assert refused.is_error and "The question is blank." in refused.content[0].text
        assert (await client.call_tool("search", {"question": WARRANTY, "k": 0})).is_error

        best = (await client.call_tool("ask", {"question": WARRANTY})).structured_content["answers"][0]
        assert "two years" in best["answer"] and best["answer"] in best["sentence"] and 0 < best["score"] <= 1
        assert (best["source"], best["heading"]) == (str(manual), "Warranty")

        [passage] = (await client.call_tool("search", {"question": WARRANTY, "k": 1})).structured_content["passages"]
        assert "two years" in passage["text"] and passage["text"] in manual.read_text("utf-8")
        assert passage["source"] == str(manual)


async def test_a_file_whose_name_is_not_utf8_can_be_cited(reader):
    server = make_server(reader, Collection([Document(CONTEXT, "caf\udce9.txt")]), "notes")
    async with Client(server) as client:
        result = await client.call_tool("ask", {"question": QUESTION})
    assert result.structured_content["answers"][0]["source"] == "caf\\udce9.txt"


def test_a_missing_folder_is_named_at_the_start():
    assert refusal("mcp", "missing") == "Error: missing does not exist."
