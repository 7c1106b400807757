import asyncio
import json
import sys

from tests.sandbox import LIST, PLANNER, PRD, Sandbox, flat_backlog


# The SDK takes over a second to import, so only a worker that runs these tests imports it.
def server_process(project, *flags):
    from mcp import StdioServerParameters

    return StdioServerParameters(command=PLANNER[0], args=[*PLANNER[1:], "mcp", *flags], cwd=project.root)


def server_in_this_process(project):
    from planner.agents.mcp import build_server

    return build_server(str(project.root), None, None)


def converse(server, conversation):
    from mcp import Client

    async def run():
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == ("error" in result.structured_content)
                assert json.loads(result.content[0].text) == result.structured_content
                return result.structured_content

            await conversation(client, call)

    asyncio.run(run())


def test_from_start_through_claim_and_mark_to_a_delta(empty, tmp_path):
    empty.write("PRD.md", PRD)
    large = Sandbox(tmp_path / "large")
    large.start_with(flat_backlog(2000))

    async def conversation(client, call):
        tools = (await client.list_tools()).tools
        assert (
            len(tools) <= 11
            and sum(len(tool.description) + len(json.dumps(tool.input_schema)) for tool in tools) < 8000
        )
        assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {
            "status",
            "show",
            "diff",
            "brief",
            "audit",
        }
        assert "planner start" in (await call("next"))["error"]["hint"]
        assert (await call("start"))["action"] == "created"
        assert (await call("next", claim=True, agent="ada"))["item"]["id"] == LIST
        assert (await call("mark", ids=[LIST], status="done", agent="ada"))["project"] == str(empty.root)
        empty.edit("a photo", "two photos")
        assert (await call("diff"))["changes"][0]["affects"] == [LIST]
        (follow_up,) = (await call("start"))["new_work"]
        assert "two photos" in (await call("show", id=follow_up))["prd"]
        assert (await call("shape", id=follow_up, points=3))["item"]["story_points"] == 3
        await call("note", text="Remember", priority="critical")
        assert "Remember" in (await call("brief"))["text"] and (await call("audit"))["ok"]

        page = await call("status", project=str(large.root), offset=50)
        assert (page["project"], page["total"], page["next_offset"]) == (str(large.root), 2000, 100)
        assert page["items"][0]["id"] == "P1.M1.T1.S51" and len(json.dumps(page)) < 6000

    converse(server_process(empty), conversation)


def test_the_servers_role_applies(shed):
    async def conversation(client, call):
        reply = await call("shape", title="Extra")
        assert reply["error"]["code"] == "role-refused" and "Your role is builder" in reply["brief"]

    converse(server_process(shed, "--role", "builder"), conversation)


def test_without_the_extra_it_says_how_to_install_it(shed, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert "[mcp]" in shed.error("mcp")["hint"]


def test_an_unknown_argument_is_refused_and_nothing_is_marked(shed):
    async def conversation(client, call):
        reply = await call("mark", ids=[LIST], status="done", projectRoot="/elsewhere")
        assert "projectRoot" in reply["error"]["message"] and "project" in reply["error"]["hint"]

    converse(server_in_this_process(shed), conversation)
    assert shed.statuses()[LIST] == "Planned"
