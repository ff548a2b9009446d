import asyncio
import inspect
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from scratch import PROJECT, gate, write, write_skill

from openskilld import AsyncClient, Client, OpenskilldError
from openskilld.client import replies

INTRODUCTION, LOOP, AGENT = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/python.md").read_text(), re.S)


@pytest.fixture(autouse=True)
def triage(user, monkeypatch):
    monkeypatch.chdir(user.workspace)
    write(user.skill("triage", "Sort a bug report.", body="Label $ARGUMENTS.").with_name("logo.bin"), b"\xff\x00")
    user.skill("say", extra="command-dispatch: tool\ncommand-tool: tts")


def everything(client):
    return {
        replies.Block: client.block("bug"),
        replies.SkillRow: client.skills()[0],
        replies.SearchResult: client.search("bug")[0],
        replies.Activation: client.show("triage", ("a b", "c")),
        replies.Command: client.commands()[0],
        replies.SkillOutcome: client.dispatch("/triage 1"),
        replies.ToolOutcome: client.dispatch("/say hi"),
        replies.TextOutcome: client.dispatch("/nothing"),
    }


def test_answers_have_their_declared_keys_and_are_the_same_with_and_without_a_daemon(user):
    with Client() as client:
        alone = everything(client)
        assert all(kind.__required_keys__ <= reply.keys() for kind, reply in alone.items())
        assert alone[replies.Activation]["body"] == 'Label "a b" c.'
        daemon = user.serve()
        served = everything(client)
        for row in (alone[replies.SkillRow], served[replies.SkillRow]):
            del row["uses"], row["last_used"]  # asking has counted as use
        assert client.ask("/v1/status")["running"] and served == alone
        daemon.terminate()
        daemon.wait(30)
        assert client.read_file("triage", "logo.bin") == b"\xff\x00"


def test_options_describe_the_caller(user, monkeypatch):
    write_skill(user.workspace / "skills", "ours", extra=gate(requires={"env": ["LATE_KEY"]}))
    client = Client(user.workspace, sources=("project",))
    assert client.tools() == []
    monkeypatch.setenv("LATE_KEY", "1")
    assert "- ours: " in client.tools("openai")[0]["function"]["description"]
    assert Client(None, allow=["ours", "say"]).block()["full"] == ["say"]


def test_changing_a_reply_does_not_change_the_next():
    client = Client()
    client.commands().clear()
    assert len(client.commands()) == 2


def test_threads_and_tasks_share_a_client(user):
    user.serve()
    numbers = [str(number) for number in range(40)]
    with Client() as client, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda number: client.show("triage", number)["args"], numbers)) == numbers

    async def use():
        async with AsyncClient() as client:
            with pytest.raises(OpenskilldError, match="Did you mean 'triage'"):
                await client.show("triag")
            return await asyncio.gather(*(client.show("triage", number) for number in numbers))

    assert [skill["args"] for skill in asyncio.run(use())] == numbers


def test_the_async_client_has_every_method():
    methods = [name for name in vars(Client) if not name.startswith("_")]
    assert all(inspect.iscoroutinefunction(getattr(AsyncClient, name)) for name in methods)


def test_importing_the_package_imports_nothing_else():
    code = "import sys; before = set(sys.modules); import openskilld; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "openskilld\n"


def test_the_documented_introduction_runs(capsys):
    exec(INTRODUCTION, {})
    assert "triage ready" in capsys.readouterr().out


def test_the_documented_loop_answers_the_models_calls():
    inputs, requests = [{"skill": "triag"}, {"skill": "triage", "args": "12"}], []

    def create(**request):
        requests.append(request)
        calls = [SimpleNamespace(type="tool_use", id="1", input=inputs.pop(0))] if inputs else []
        return SimpleNamespace(content=calls)

    exec(LOOP, recipe := {})
    recipe["run_turn"](SimpleNamespace(messages=SimpleNamespace(create=create)), "a-model", "Sort bug 12")
    assert "- triage: Sort a bug report." in requests[0]["tools"][0]["description"]
    wrong, right = (message["content"][0] for message in requests[-1]["messages"][2::2])
    assert wrong["is_error"] and "Label 12." in right["content"]


def test_the_documented_agent_recipe_passes_the_block_and_a_server_that_starts(monkeypatch):
    async def query(prompt, options):
        yield options

    monkeypatch.setitem(sys.modules, "claude_agent_sdk", SimpleNamespace(ClaudeAgentOptions=dict, query=query))
    exec(AGENT, recipe := {})
    [options] = asyncio.run(recipe["run_agent"]("Sort bug 12"))
    assert '<skill name="triage"' in options["system_prompt"]["append"]
    server = options["mcp_servers"]["openskilld"]
    assert subprocess.run([server["command"], *server["args"]], input=b"", timeout=60).returncode == 0
