import asyncio
import json
import stat
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from meritmem.domain.context_block import estimate_tokens
from meritmem.storage.table import StoreUnavailableError
from tests.support.mcp_scenario import call, over_stdio, run_the_mcp_loop, the_loop

FACT = "Database migrations run with `make migrate` before each deploy."
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def rpc(api, method, params=None, **options):
    """Through the Lambda handler, with no Accept header."""
    return api.call("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}, **options)


def tool(api, name, **arguments):
    return rpc(api, "tools/call", {"name": name, "arguments": arguments}).body["result"]


def body(api, name, **arguments):
    result = tool(api, name, **arguments)
    assert not result["isError"], result
    return result["structuredContent"]


def error(api, name, **arguments):
    result = tool(api, name, **arguments)
    assert result["isError"]
    return result["content"][0]["text"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_runs_the_loop_over_http(server, workspace, mode):
    run_the_mcp_loop(server.url, workspace.agent("coder").key, mode=mode)


def test_the_official_client_runs_the_loop_over_stdio(server, workspace):
    async def run():
        async with over_stdio(mode="legacy", MERITMEM_URL=server.url, MERITMEM_KEY=workspace.agent("a").key) as client:
            await the_loop(client)

    asyncio.run(run())


def test_stdio_waits_for_the_local_server_and_never_acts_as_admin(server, workspace, tmp_path):
    (trusted,) = workspace.load("The office is in Lyon.")

    async def run():
        async with over_stdio(MERITMEM_DATA=str(tmp_path), MERITMEM_WORKSPACE=workspace.workspace) as client:
            early = await client.call_tool("search_memory", {"query": "office"})
            assert early.is_error
            assert "meritmem serve" in early.content[0].text
            for name in ("admin.key", "server.url"):
                (tmp_path / name).write_text((server.data / name).read_text())
            assert (await call(client, "writeback", decisions=[FACT]))["effective_identity"]["agent_id"] == "mcp"
            assert (await client.call_tool("forget_memory", {"id": trusted})).is_error

    asyncio.run(run())
    assert stat.S_IMODE((tmp_path / f"mcp-{workspace.workspace}.key").stat().st_mode) == 0o600


@pytest.mark.parametrize("headers", [{}, {"accept": "text/event-stream"}, {"accept": "*/*", "content-type": ""}])
def test_the_handshake_completes_after_a_probe_whatever_is_accepted(alice, headers):
    probe = alice.call("GET", "/mcp", headers=headers)
    assert (probe.status, probe.headers["allow"]) == (405, "POST")
    hello = rpc(alice, "initialize", HELLO, headers=headers)
    assert hello.body["result"]["protocolVersion"] == "2025-06-18"
    assert "mcp-session-id" not in hello.headers
    ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    assert alice.call("POST", "/mcp", ready, headers=headers).status == 202
    assert len(rpc(alice, "tools/list", headers=headers).body["result"]["tools"]) == 7


def test_a_bad_key_gets_401_and_a_missing_permission_a_tool_error(admin, alice):
    assert "memory.recall" in error(admin.agent("ci", permissions=["feedback"]), "search_memory", query="x")
    admin.ok("DELETE", f"keys/{alice.key_id}")
    for headers in ({}, {"authorization": ""}):
        answer = rpc(alice, "initialize", HELLO, headers=headers)
        assert (answer.error, answer.headers["www-authenticate"]) == ((401, "UNAUTHORIZED"), "Bearer")


def test_the_workspace_comes_from_the_key(admin, alice):
    other = admin.new_workspace("other")
    assert body(other.agent("bob"), "writeback", observed_facts=[FACT])["container_tag"] == "other"
    assert body(admin, "search_memory", query=FACT)["entries"] == []
    assert "WORKSPACE_NOT_FOUND" in error(alice, "search_memory", query=FACT, workspaceId="other")


def test_one_sentence_through_three_doors_is_one_memory(alice):
    retained = alice.post("/api/v2/containers/default/retain", content=FACT)["retained_memories"][0]["id"]
    assert body(alice, "writeback", observed_facts=[FACT])["retained_memories"][0]["id"] == retained
    assert [alice.remember(FACT)] == [memory["id"] for memory in alice.all("memories")] == [retained]


def test_parallel_calls_make_one_memory_and_one_credit(workspace):
    agent = workspace.agent("coder")
    with ThreadPoolExecutor(10) as pool:
        list(pool.map(lambda _: body(agent, "writeback", observed_facts=[FACT]), range(10)))
        ids = agent.about(agent.search(FACT))
        replies = list(pool.map(lambda _: body(agent, "report_outcome", **ids, buildSuccess=True), range(10)))
    assert sum(len(reply["creditedReceiptIds"]) for reply in replies) == 1
    assert [memory["creditCount"] for memory in agent.all("memories")] == [1]


def test_a_filter_works_as_over_http_and_a_misspelt_one_is_an_error(admin, alice):
    ids = admin.load(*({"content": f"Ticket {size} is closed.", "metadata": {"size": size}} for size in (1, 4, 9)))
    filters = {"metadata": {"size": {"gte": 3, "lte": 6}}}
    twin = alice.search("ticket", filters=filters)
    for sent in (filters, json.dumps(filters)):
        found = body(alice, "search_memory", query="ticket", filters=sent)
        assert [entry["id"] for entry in found["entries"]] == [entry["id"] for entry in twin["entries"]] == [ids[1]]
        assert (found.keys(), found["context"]) == (twin.keys(), twin["context"])
    assert "metdata" in error(alice, "search_memory", query="ticket", filters={"metdata": {"size": 4}})
    assert "use query, runId" in error(alice, "search_memory", query="ticket", filter=filters)
    assert "buildSucess" in error(alice, "report_outcome", runId="r", errorCount=0, buildSucess=False)


def test_values_sent_as_text_and_either_spelling_are_accepted(alice):
    (memory_id,) = body(alice, "writeback", observedFacts=FACT, runId="123")["committed_memory_ids"]
    found = body(alice, "search_memory", query="migrations", limit="1", run_id="true", userId=None)
    ids = {"runId": "true", "receiptId": found["receiptId"]}
    assert body(alice, "record_retrieval_feedback", **ids, usedEntryIds=json.dumps([memory_id]))["usedCount"] == 1
    assert body(alice, "report_outcome", **ids, buildSuccess="false", testPassRate="1")["successScore"] == 0.5
    assert (alice.memory(memory_id)["usageCount"], alice.memory(memory_id)["runId"]) == (1, "123")
    assert "usedEntryIds" in error(alice, "record_retrieval_feedback", **ids, usedEntryIds='["cut')


def test_a_conflict_tells_the_model_that_its_text_was_kept(admin, alice):
    admin.load({"content": "The database port is 5432.", "key": "db.port"})
    told = json.loads(error(alice, "writeback", observed_facts=[{"content": "It is port 6543.", "key": "db.port"}]))
    assert (told["error"]["code"], len(told["retained_memories"])) == ("MEMORY_CONFLICT", 1)


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"{",
        b"[]",
        b"\xff",
        b"[" * 5000,
        b'{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "nothing"}}',
        b'{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "writeback", "arguments": 1}}',
        b'{"jsonrpc": "2.0", "id": 1, "method": "\\ud83d"}',
        b'{"jsonrpc": "2.0", "id": 1, "method": "subscriptions/listen"}',
    ],
    ids=range(9),
)
def test_a_malformed_message_is_never_a_500(local_install, sent):
    for version in ("2025-06-18", "2026-07-28", "1"):
        answer = local_install.admin.call("POST", "/mcp", sent, headers={"mcp-protocol-version": version})
        assert answer.status == 406 or (answer.status < 500 and "error" in answer.body)


def test_a_fault_is_a_503_and_a_crash_keeps_its_message_out_of_the_log(local_install, monkeypatch, capfd, caplog):
    def fail_with(fault):
        def fail(*_, **__):
            raise fault

        return fail

    monkeypatch.setattr(local_install.app.table, "transact", fail_with(KeyError(FACT)))
    crashed = rpc(local_install.admin, "tools/call", {"name": "writeback", "arguments": {"decisions": [FACT]}})
    assert crashed.error == (500, "INTERNAL_ERROR")
    assert "migrate" not in crashed.text + "".join(capfd.readouterr()) + caplog.text
    monkeypatch.setattr(local_install.app.table, "transact", fail_with(StoreUnavailableError("Busy.")))
    busy = rpc(local_install.admin, "tools/call", {"name": "writeback", "arguments": {"decisions": [FACT]}})
    assert busy.error == (503, "STORE_UNAVAILABLE")
    monkeypatch.setattr(local_install.app.table, "get", fail_with(StoreUnavailableError("Busy.")))
    assert rpc(local_install.admin, "tools/list").error == (503, "STORE_UNAVAILABLE")


def test_the_tools_are_plain_and_short(local_install):
    tools = rpc(local_install.admin, "tools/list").body["result"]["tools"]
    for listed in tools:
        jsonschema.Draft202012Validator.check_schema(listed["inputSchema"])
    shown = json.dumps([[it["name"], it["description"], it["inputSchema"]] for it in tools], separators=(",", ":"))
    assert "$ref" not in shown
    assert estimate_tokens(shown) < 2200
