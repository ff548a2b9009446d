import json
import random
import re
import shutil
import subprocess
from collections import Counter

import pytest
from clients import CLIENTS, ClaudeCode, Codex, CopilotCli, GeminiCli, OpenClaw, OpenCode
from model_api import text_of
from scratch import gate, wait_for, write, write_skill

TLS = "Rotate TLS certificates on nginx servers & reload them. Use when a certificate is about to expire."
MESSAGE = "our nginx TLS certificate is about to expire, please rotate it"
BLOCK = "## Skills\nBefore you act"
OWN_ROOTS = {  # in the home folder, and in a project
    "claude": (".claude", ".claude"),
    "codex": (".codex", ".codex"),
    "gemini": (".gemini", ".gemini"),
    "opencode": (".config/opencode", ".opencode"),
    "copilot": (".copilot", ".github"),
    "pi": (".pi/agent", ".pi"),
    "openclaw": (".openclaw", "."),
}

every_client = pytest.mark.parametrize("client", CLIENTS, indirect=True)


def fill(root, count):
    """Skills with 10-character names and 200-character descriptions."""
    chance = random.Random(0)
    for number in range(count):
        words = " ".join("".join(chance.choices("bdfgkaeiou", k=6)) for _ in range(30))
        write_skill(root, f"skill-{number:04}", f"{words[:199]}.")


def our_block(client):
    event = json.dumps({"hook_event_name": "SessionStart"})
    output = json.loads(client.user.run("hook", client.agent, input=event).stdout)
    return output["hookSpecificOutput"]["additionalContext"]


@every_client
def test_a_thousand_skills(client, user, registry):
    fill(user.home / ".local/share/openskilld/skills", 998)
    recipe = {"kind": "pip", "package": "certtool", "bins": ["certtool"]}
    needs = gate(requires={"bins": ["certtool"], "env": ["CERT_API_KEY"]}, install=[recipe])
    user.skill("tls-rotate", TLS, needs, body="First ask the authority for a new chain.")
    user.skill("a-blocked", f"{TLS} For Windows.", gate(os=["win32"]))
    registry.wheel("certtool")
    user.serve(env=registry.environment)
    user.env["CERT_API_KEY"] = "made-up"
    wait_for(lambda: user.run("show", "tls-rotate", code=None).returncode == 0, 120, "the automatic install")
    client.connect()

    first, loaded, ran = client.say(
        MESSAGE,
        client.load("tls-rotate", "~/.agents/skills/tls-rotate/SKILL.md"),
        client.shell("openskilld exec tls-rotate -- certtool"),
    )

    block = our_block(client).strip()
    assert len(block) > 9000 and first.count(block) == 1
    assert first.count("skill-0001") == 1
    assert re.search(r"tls-rotate.*Use when a certificate is about to expire.*openskilld exec tls-rotate --", first)
    assert "a-blocked" not in first
    assert "First ask the authority" not in first and "First ask the authority" in loaded
    assert "hello from certtool" in ran


@every_client
def test_no_skill_is_listed_twice_or_lost_and_disconnecting_undoes_it(client, user):
    own, in_project = OWN_ROOTS[client.agent]
    roots = [user.home / own, user.workspace / in_project, user.personal.parent, user.home / ".local/share/openskilld"]
    names = [f"from-root-{number}" for number in range(len(roots))]
    for root, name in zip(roots, names, strict=True):
        write_skill(root / "skills", name)
    shipped = {"claude": "simplify", "codex": "imagegen", "gemini": "skill-creator", "opencode": "customize-opencode"}
    shipped |= {"copilot": "customize-cloud-agent", "openclaw": "<name>weather</name>", "pi": ""}
    client.connect()
    (connected,) = client.say("hi")
    assert [connected.count(f"Does {name}.") for name in names] == [1] * len(names)
    assert shipped[client.agent] in connected
    user.run("disconnect", client.agent)
    (disconnected,) = client.say("hi")
    assert names[0] in disconnected and names[-1] not in disconnected and BLOCK not in disconnected


@every_client
def test_a_resumed_conversation_has_one_block_and_knows_of_a_new_skill(client, user):
    write_skill(managed := user.home / ".local/share/openskilld/skills", "first")
    user.serve()
    client.connect()
    client.say("hi")
    write_skill(managed, "second")
    (resumed,) = client.say("thanks", resume=True)
    assert resumed.count(BLOCK) == resumed.count("Does first.") == resumed.count("Does second.") == 1


@pytest.mark.parametrize(
    ("client", "fork"),
    [(ClaudeCode, False), (ClaudeCode, True), (Codex, False), (Codex, True), (OpenCode, False), (CopilotCli, False)],
    indirect=["client"],
)
def test_a_subagent_gets_the_block_once(client, user, fork):
    write_skill(user.home / ".openclaw/skills", "pdf")
    client.connect()
    requests = client.say("the parent's task", *client.delegate("count to three", fork))
    assert len(requests) >= 3 and {request.count("Does pdf.") for request in requests} == {1}
    assert all("the parent's task" in request for request in requests) == fork


@pytest.mark.parametrize("late", ["SessionStart", "UserPromptSubmit"])
@pytest.mark.parametrize("client", [CopilotCli], indirect=True)
def test_copilot_gets_one_block_whichever_of_its_first_two_hooks_is_late(client, user, late):
    write_skill(user.home / ".openclaw/skills", "pdf")
    client.connect()
    settings = json.loads((file := user.home / ".copilot/hooks/openskilld.json").read_text())
    [hook] = settings["hooks"][late][0]["hooks"]
    hook["command"] = f"sleep 1; {hook['command']}"
    file.write_text(json.dumps(settings))
    (request,) = client.say("hi")
    assert request.count("Does pdf.") == 1


@pytest.mark.parametrize("client", [OpenClaw], indirect=True)
def test_a_subagent_of_openclaws_gateway_gets_the_block_once(client, user):
    user.skill("pdf")
    client.connect()
    with client.gateway():
        client.say("the parent's task", *client.delegate("count to three", False))
        wait_for(lambda: any("the parent's task" not in text_of(each) for each in client.api.requests), 120)
    assert {text_of(request).count("Does pdf.") for request in client.api.requests} == {1}


@pytest.mark.parametrize("client", [Codex], indirect=True)
def test_codex_keeps_its_own_list_until_connected_again_after_approval(client, user):
    user.skill("shared")
    write_skill(user.home / ".openclaw/skills", "managed")
    assert "/hooks" in user.run("connect", "codex").stdout
    (unapproved,) = client.say("hi")
    assert "- shared:" in unapproved and BLOCK not in unapproved
    client.approve_hooks()
    (approved,) = client.say("hi")
    assert "- shared:" in approved and "Does managed." in approved and "Does shared." not in approved
    assert "step is left" not in user.run("connect", "codex").stdout
    (replaced,) = client.say("hi")
    assert "- shared:" not in replaced and "Does shared." in replaced


@pytest.mark.parametrize("client", [OpenCode], indirect=True)
def test_opencode_keeps_its_own_list_when_we_cannot_answer(client, user):
    user.skill("shared")
    client.connect()
    user.configure("budgit: 1")
    assert "<name>shared</name>" in client.say("hi")[0]


@pytest.mark.parametrize("client", [GeminiCli], indirect=True)
def test_a_gemini_extensions_skill_survives(client, user):
    extension = user.home / ".gemini/extensions/acme"
    write(extension / "gemini-extension.json", '{"name": "acme", "version": "1.0.0"}')
    write_skill(extension / "skills", "extended")
    assert client.say("hi")[0].count("Does extended.") == 1
    client.connect()
    assert client.say("hi")[0].count("Does extended.") == 1


@pytest.mark.parametrize("client", [Codex], indirect=True)
def test_a_codex_plugins_skill_survives(client, user):
    market, plugin = user.home / "market", {"name": "acme", "source": {"source": "local", "path": "./acme"}}
    write(market / ".agents/plugins/marketplace.json", json.dumps({"name": "local", "plugins": [plugin]}))
    write(market / "acme/.codex-plugin/plugin.json", '{"name": "acme", "version": "1.0.0", "skills": "./custom/"}')
    write_skill(market / "acme/custom", "plugged"), write_skill(market / "acme/skills", "passed-over")
    shutil.copytree(market / "acme", user.home / ".codex/plugins/cache/local/only-cached/1.0.0")
    write(client.config, client.config.read_text().replace("plugins = false", "plugins = true"))
    for command in (["marketplace", "add", market], ["add", "acme@local"]):
        subprocess.run(["codex", "plugin", *command], env=user.env, cwd=user.workspace, check=True)
    (alone,) = client.say("hi")
    assert alone.count(":plugged") == 1 and "passed-over" not in alone
    client.connect()
    (connected,) = client.say("hi")
    assert connected.count("acme:plugged") == connected.count("Does plugged.") == 1 and "passed-over" not in connected


@pytest.mark.parametrize("client", [CopilotCli], indirect=True)
def test_copilot_gets_each_skill_once_even_behind_its_own_token(client, user):
    write_skill(user.home / ".claude/skills", "of-claude", extra=gate(requires={"env": ["GITHUB_TOKEN"]}))
    user.skill("group/nested")
    user.env["GITHUB_TOKEN"] = "made-up"
    client.connect()
    (request,) = client.say("hi")
    assert request.count("Does of-claude.") == request.count("Does group/nested.") == 1


@pytest.mark.parametrize("client", [CopilotCli], indirect=True)
def test_list_knows_how_copilot_cuts_its_own_list_and_a_pinned_skill_is_described(client, user):
    fill(user.personal, 600)
    user.skill("zz-pinned"), user.configure("skills: {zz-pinned: {pin: true}}")
    client.connect()
    (request,) = client.say("hi")
    # Copilot does not always keep the same skills, so it may describe this one too, and only the numbers are compared.
    assert request.count("Does zz-pinned.") in (1, 2)
    rows = user.json("list", "--agent", "copilot")["skills"]
    found = [("omitted", "named", "full")[(row["name"] in request) + (row["description"] in request)] for row in rows]
    assert (Counter(row["appears"] for row in rows) - Counter(found)).total() <= 4  # at the two edges


@every_client
def test_prompt_size(client, user, capsys):
    """Prints a row of the table in docs/agents.md."""
    (bare,) = client.say(MESSAGE)
    root = user.home / ".claude/skills" if client.agent == "claude" else user.personal
    fill(root, 999)
    write_skill(root, "tls-rotate", TLS)
    (alone,) = client.say(MESSAGE)
    user.serve()
    client.connect()
    (connected,) = client.say(MESSAGE)
    sizes = f"{len(bare):,} | {len(alone):,} | {len(connected):,}"
    with capsys.disabled():
        print(f"\n| {type(client).__name__} | {sizes} |")
    assert "Use when a certificate is about to expire" in connected and len(connected) - len(bare) < 35_000
    assert client.agent != "claude" or len(connected) < len(alone)
