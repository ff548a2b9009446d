"""From a message in everyday words to a script's output, in each client, with nothing set up but `connect`."""

import html
import re
import subprocess
import sys

import pytest
from clients import CLIENTS, AgentSdk, ClaudeCode, Codex, GeminiCli, OpenClaw, Pi
from scratch import gate, wait_for, write, write_skill

RAIN = "Forecast rain and temperature for a town. Use when asked about the weather or whether to take an umbrella."
MESSAGE = "should I take an umbrella tomorrow, is it going to rain in town?"
SCRIPT = "import os\nimport skylib\n\nskylib.main()\nprint('key of', len(os.environ['SKY_KEY']), 'characters')\n"
OWN_ROOTS = {"claude": ".claude/skills", "gemini": ".gemini/skills"}

every_client = pytest.mark.parametrize("client", CLIENTS, indirect=True)


@every_client
def test_a_suggested_skill_is_loaded_and_its_script_runs(client, user, registry):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", user.folder / "venv"], check=True)
    user.env |= registry.environment | {"PATH": f"{user.folder}/venv/bin:{user.env['PATH']}"}
    registry.wheel("skylib")
    needs = gate(requires={"env": ["SKY_KEY"]})
    # Gemini CLI asks before it runs a file outside the workspace that a tool told it of, and nobody is here to agree.
    root = user.workspace / ".agents/skills" if isinstance(client, GeminiCli) else user.personal
    folder = write_skill(root, "sky-report", RAIN, needs, body="Ask the sky with `python3 scripts/ask.py`.").parent
    write(folder / "scripts/ask.py", SCRIPT), write(folder / "requirements.txt", "skylib\n")
    for name in ("bake-bread", "file-taxes", "tune-piano"):
        user.skill(name)
    user.configure("daemon: {on_demand: true}\nskills: {sky-report: {env: {SKY_KEY: open-sesame}}}")
    user.config_file.chmod(0o600)
    user.run("trust")
    client.connect()

    def load(text):
        suggested = html.unescape(text.partition("may suit this message")[2])
        name, path = re.search(r'(?:name="|- )([\w-]+)(?:" path="| \()([^")]+)', suggested).groups()
        wait_for(lambda: user.json("status", code=None)["running"], 60, "the daemon that the first hook started")
        return client.load(name, path)

    def run(text):
        if isinstance(client, Codex):  # its sandbox lets no command install, so the daemon must have done it
            wait_for(lambda: list(user.home.glob(".local/share/openskilld/**/skylib.py")), 120, "the library")
            wait_for(lambda: not user.json("status")["installing"], 60, "the end of the install")
        return client.shell(re.findall(r"`(openskilld exec [^`]*ask\.py)`", text)[-1])

    first, loaded, ran = client.say(MESSAGE, load, run)

    assert "Ask the sky" not in first and "Ask the sky" in loaded
    assert loaded.count("scripts/ask.py`. That provides") > first.count("scripts/ask.py`. That provides") == 1
    assert "hello from skylib" in ran and "key of 11 characters" in ran and "open-sesame" not in ran
    assert user.json("list", "sky-report")["skills"][0]["uses"] >= 1


@every_client
def test_a_disabled_skill_cannot_be_reached(client, user):
    root = user.home / OWN_ROOTS.get(client.agent, ".agents/skills")
    path = write_skill(root, "sky-report", RAIN, body="Ask the sky.")
    in_project = write_skill(user.workspace / ".agents/skills", "local-sky", body="Ask the sky.")
    user.skill("bake-bread")
    client.connect()
    user.run("disable", "sky-report", "local-sky")

    calls = [client.load("sky-report", str(path)), client.load("local-sky", str(in_project))]
    calls += [client.launch("sky-report")] if client.launch else []
    if isinstance(client, GeminiCli):
        calls += [("read_file", {"file_path": str(in_project)}), ("mcp_openskilld_search_skills", {"query": "rain"})]
    else:
        calls += [client.shell(f"cat {in_project}")]
    first, *_, last = client.say(MESSAGE, *calls, client.shell("openskilld exec sky-report -- echo 'it' 'ran'"))
    assert "may suit this message" not in first and RAIN not in first
    assert "Ask the sky" not in last and "it ran" not in last and "is disabled" in last

    shown, sent = client.type("sky-report", "for Oslo")
    # Without its terminal, Codex says that a hook has blocked the message, but not why.
    assert "Ask the sky" not in sent and ("Blocked" if isinstance(client, Codex) else "is disabled") in shown + sent


# The terminals of the others refuse a command that they do not know, before any hook runs.
@pytest.mark.parametrize("client", [ClaudeCode, AgentSdk, Pi, OpenClaw], indirect=True)
def test_a_typed_command_runs_a_skill_that_the_agent_does_not_read(client, user):
    write_skill(user.home / ".local/share/openskilld/skills", "sky-report", RAIN, body="Ask the sky about $ARGUMENTS.")
    client.connect()
    assert client.type("sky-report", "Oslo")[1].count("Ask the sky about Oslo.") == 1
