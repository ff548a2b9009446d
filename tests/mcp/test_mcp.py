"""`openskilld mcp` as a real process, driven by the SDK's own client."""

import asyncio
import base64
import json
import subprocess

import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.extensions.skills.client import SkillsClientExtension
from scratch import COMMAND, gate, write, write_skill

from openskilld.base.places import Places
from openskilld.settings.login import Login, login_record

PNG = b"\x89PNG\r\n\x1a\n\x00\xff"


def host(user, *arguments, env=None, **options):
    server = StdioServerParameters(
        command=COMMAND, args=["mcp", *arguments], env=user.env | (env or {}), cwd=user.workspace
    )
    return Client(server, extensions=[SkillsClientExtension()], read_timeout_seconds=60, **options)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.is_error, getattr(result.content[0], "text", result.content[0])


async def listed(client):
    return next(tool.description for tool in (await client.list_tools()).tools if tool.name == "load_skill")


async def refusal(request):
    with pytest.raises(MCPError) as caught:
        await request
    assert caught.value.code == -32602
    return caught.value.message


def test_the_model_searches_loads_and_reads(user):
    folder = user.skill(
        "pdf", "Fill in PDF forms.", extra="argument-hint: FILE", body="Fill $0 with {baseDir}/fill.py"
    ).parent
    write(folder / "references/a.md", "Fields")
    write(folder / "logo.png", PNG)
    write(folder / "font.bin", b"\xff\xfe")
    user.skill("scan", "Scan PDF pages.", gate(requires={"bins": ["no-scanner"]}))
    user.skill("deploy", "Ship PDF files.", "disable-model-invocation: true")
    user.serve()

    async def use():
        async with host(user) as client:
            description = await listed(client)
            assert "- pdf: Fill in PDF forms." in description
            assert "scan" not in description and "deploy" not in description
            _, found = await call(client, "search_skills", query="pdf")
            assert "- pdf: " in found and "- scan (blocked: " in found and "deploy" not in found
            assert await call(client, "load_skill", name="pdf", args="a.pdf") == (
                False,
                user.run("show", "pdf", "a.pdf").stdout,
            )
            assert await call(client, "read_skill_file", name="pdf", file="references/a.md") == (False, "Fields")
            _, image = await call(client, "read_skill_file", name="pdf", file="logo.png")
            assert (image.mime_type, base64.b64decode(image.data)) == ("image/png", PNG)
            _, other = await call(client, "read_skill_file", name="pdf", file="font.bin")
            assert base64.b64decode(other.resource.blob) == b"\xff\xfe"
            for tool, arguments, cause in (
                ("load_skill", {"name": "pdg"}, "Did you mean 'pdf'"),
                ("load_skill", {"name": "scan"}, "no-scanner"),
                ("load_skill", {"name": "deploy"}, "manual-only"),
                ("load_skill", {}, "`name`"),
                ("read_skill_file", {"name": "pdf", "file": "../deploy/SKILL.md"}, "stay inside"),
                ("read_skill_file", {"name": "deploy", "file": "SKILL.md", "by_user": True}, "`by_user`"),
            ):
                failed, text = await call(client, tool, **arguments)
                assert failed and cause in text
            assert "load_skill" in await refusal(client.call_tool("trust", {}))

    asyncio.run(use())


def test_slash_commands_are_prompts(user):
    extra = "disable-model-invocation: true\narguments: [place, tag]"
    write(user.skill("deploy", extra=extra, body="Ship $tag to $place.").with_name("steps.md"), "Steps")
    user.skill("lore", extra="user-invocable: false")
    user.skill("say", extra="command-dispatch: tool\ncommand-tool: tts\nargument-hint: [words]")

    async def use():
        async with host(user, mode="legacy") as client:
            prompts = {p.name: [a.name for a in p.arguments] for p in (await client.list_prompts()).prompts}
            assert prompts == {"deploy": ["place", "tag"], "say": ["args"]}
            assert (await call(client, "read_skill_file", name="deploy", file="steps.md"))[0]
            reply = await client.get_prompt("deploy", {"tag": "v 1", "place": "Bob's"})
            assert "Ship v 1 to Bob's." in reply.messages[0].content.text
            assert await call(client, "read_skill_file", name="deploy", file="steps.md") == (False, "Steps")
            reply = await client.get_prompt("say", {"args": "hello there"})
            assert '`tts` with exactly this input: {"command": "hello there"' in reply.messages[0].content.text
            assert "user-invocable" in await refusal(client.get_prompt("lore"))
            assert "'/deploy'" in await refusal(client.get_prompt("deplo"))
            assert "place, tag" in await refusal(client.get_prompt("deploy", {"where": "x"}))

    asyncio.run(use())


def test_every_entry_of_the_skills_extension_verifies(user):
    clean = user.skill("clean", extra="license: MIT\nallowed-tools: Read")
    write(clean.with_name("a b#é.md"), "\ufeffText\r\n")
    write(clean.with_name("logo.png"), PNG)
    write(
        user.personal / "messy/skill.md", "---\nname: My Skill\ndescription: Use when: " + "😀 " * 900 + "\n---\nMess"
    )
    write(user.personal / "plain/SKILL.md", "No frontmatter.")
    write(user.home / ".claude/commands/clean/up.md", "Tidy up.")
    write_skill(user.workspace / "skills", "theirs", extra="allowed-tools: Bash")
    user.skill("manual", extra="disable-model-invocation: true")
    for number in range(210):
        user.skill(f"bulk-{number}")

    async def use():
        async with host(user) as client:
            extension = client.extension(SkillsClientExtension)
            entries = (await extension.list_skills()).skills
            assert len(entries) == 215
            assert {e.uri for e in entries} == {r.uri for r in (await client.list_resources()).resources}
            files = {}
            for entry in (each for each in entries if "bulk" not in each.uri):
                assert (await extension.get_skill(entry.uri)).skill == entry
                for resource in entry.resources:
                    files[resource.uri] = (await extension.read_file(entry, resource.uri)).content
            assert files["skill://clean/SKILL.md"] == clean.read_bytes()
            assert files["skill://clean/logo.png"] == PNG
            assert b"Tidy up." in files["skill://clean/up/SKILL.md"]
            assert b"Bash" not in files["skill://theirs/SKILL.md"]
            assert len(files) == 7
            await refusal(extension.get_skill("skill://manual/SKILL.md"))
            await refusal(client.read_resource("skill://manual/SKILL.md"))
            await refusal(client.read_resource("skill://clean/%2E%2E/manual/SKILL.md"))
            description = await listed(client)
            assert len(description) <= 4000 and description.endswith("To find one, call search_skills")

    asyncio.run(use())


def test_a_listening_host_hears_of_changes_from_the_daemon(user):
    user.skill("old")
    user.serve()

    async def use():
        async with host(user) as client, client.listen(tools_list_changed=True) as events:
            user.skill("new")
            await asyncio.wait_for(anext(events), 30)
            assert "- new: " in await listed(client)

    asyncio.run(use())


def test_an_older_host_hears_of_changes_even_after_the_daemon_has_gone(user):
    daemon = user.serve()

    async def use():
        heard = asyncio.Queue()
        async with host(user, mode="legacy", message_handler=heard.put) as client:
            assert client.server_capabilities.prompts.list_changed
            assert (await client.list_prompts()).prompts == []
            daemon.terminate()
            daemon.wait(30)
            user.skill("new")
            methods = {(await asyncio.wait_for(heard.get(), 30)).method for _ in range(3)}
            assert methods == {f"notifications/{kind}/list_changed" for kind in ("tools", "prompts", "resources")}
            assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["new"]

    asyncio.run(use())


@pytest.mark.parametrize(("env", "usable"), [({}, True), ({"SHLVL": "1"}, False)])
def test_only_a_stripped_environment_is_filled_in_from_the_record(user, env, usable):
    write(user.folder / "login-bin/gh", "", 0o755)
    login_record(Places.of_user()).write(Login.of({"PATH": str(user.folder / "login-bin"), "GH_TOKEN": "x"}))
    user.skill("github", extra=gate(requires={"bins": ["gh"], "env": ["GH_TOKEN", "PASSED"]}))

    async def use():
        async with host(user, env=env | {"PASSED": "1"}) as client:
            assert ("- github: " in await listed(client)) is usable

    asyncio.run(use())


def test_it_ends_with_its_input_and_writes_only_protocol(user):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    command = [COMMAND, "mcp", "--workspace", "${workspaceFolder}"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=user.env, cwd=user.workspace, text=True, **pipes) as server:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        print(json.dumps(request), file=server.stdin, flush=True)
        assert len(json.loads(server.stdout.readline())["result"]["instructions"]) <= 250
        assert server.communicate(timeout=30) == ("", "")
        assert server.returncode == 0


def test_a_wrong_profile_stops_it_at_once(user):
    assert "no `profile` named 'nope'" in user.run("mcp", "--profile", "nope", code=2).stderr


def test_variables_that_only_the_hosts_hook_saw_count(user):
    user.skill("github", extra=gate(requires={"env": ["GH_TOKEN"]}))
    start = json.dumps({"hook_event_name": "SessionStart", "session_id": "1", "cwd": str(user.workspace)})

    async def use():
        async with host(user, "--agent", "gemini", env={"SHLVL": "1"}) as client:
            assert (await call(client, "load_skill", name="github"))[0]
            user.run("hook", "gemini", input=start, env={"GH_TOKEN": "x"})
            assert not (await call(client, "load_skill", name="github"))[0]
            assert "github" not in await listed(client)

    asyncio.run(use())
