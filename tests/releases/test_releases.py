"""What each release stored still opens whole, and what its manual showed still runs."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from scratch import write

RELEASE = Path(__file__).with_name("0.1.0")
PAGES = dict(re.findall(r"(?ms)^## (\S+\.md)$(.*?)(?=^## \S+\.md$|\Z)", (RELEASE / "manual.txt").read_text()))
AGENTS = ("claude", "codex", "gemini", "opencode", "copilot", "cursor")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", PAGES[page])


@pytest.fixture
def upgraded(user):
    return restore(user, "0.1.0")


def restore(user, release):
    stored = yaml.safe_load((RELEASE.with_name(release) / "home.yaml").read_text())
    for path in stored.get("folders", ()):
        (user.home / path).mkdir(parents=True, exist_ok=True)
    for path, content in stored["files"].items():
        content = content.replace("@HOME@", str(user.home)) if isinstance(content, str) else content
        write(user.home / path, content, int(stored["modes"].get(path, "644"), 8))
    for path, target in stored["links"].items():
        (user.home / path).parent.mkdir(parents=True, exist_ok=True)
        (user.home / path).symlink_to(target.replace("@HOME@", str(user.home)))
    return user


def test_what_the_second_release_stored_holds(user):
    restore(user, "0.2.0")
    reply = user.json("list")
    rows = {row["name"]: row for row in reply["skills"]}
    states = {name: row["state"] for name, row in rows.items()}
    assert states == dict.fromkeys(("decoder", "deploy", "greeter", "weather"), "ready") | dict.fromkeys(
        ("idle", "noisy"), "disabled"
    )
    assert (rows["weather"]["pinned"], rows["weather"]["uses"]) == (True, 1)
    assert [notice for notice in reply["notices"] if "review" in notice and "openskilld sync" in notice]
    assert user.run("exec", "weather", "--", "printenv", "WEATHER_KEY").stdout == "sunny\n"
    assert user.run("exec", "greeter", "--", "greet").stdout == "hello from greet\n"
    user.run("rollback", "skills")
    assert (rows["deploy"]["description"], user.json("why", "deploy")["description"]) == (
        "Deploy the site.",
        "Does deploy.",
    )
    user.run("import", "openclaw", "--undo", "--yes")
    assert user.json("why", "idle")["state"] == "ready"
    user.run("disconnect", "claude")
    assert json.loads((user.home / ".claude/settings.json").read_text()) == {"theme": "dark"}


def test_the_config_trust_and_git_source_hold(upgraded):
    reply = upgraded.json("list")
    rows = {row["name"]: row for row in reply["skills"]}
    assert (reply["budget"], rows["noisy"]["state"], rows["weather"]["pinned"]) == (12_000, "disabled", True)
    assert rows["format"]["trusted"]
    assert [rows[name]["source"] for name in ("deploy", "review", "sample")] == ["managed"] * 3
    assert not [notice for notice in reply["notices"] if "Cannot read" in notice]
    assert upgraded.run("exec", "weather", "--", "printenv", "WEATHER_KEY", "UNITS").stdout == "sunny\nmetric\n"
    assert [source["commit"][:7] for source in upgraded.json("update", "--list")["sources"]] == ["7eb8f61"]


def test_installs_removals_and_approvals_hold(upgraded):
    assert upgraded.run("exec", "greeter", "--", "greet").stdout == "hello from greet\n"
    assert upgraded.json("why", "waver")["install"]["steps"][0]["state"] == "removed"
    record = upgraded.home / ".local/share/openskilld/installs.json"
    before = json.loads(record.read_text())
    upgraded.run("uninstall", "greeter")
    after = json.loads(record.read_text())
    assert after["installs"].keys() == before["installs"].keys()
    assert all(after["approvals"][scope].items() >= kept.items() for scope, kept in before["approvals"].items())


def test_connected_agents_answer_and_disconnect_cleanly(upgraded):
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(upgraded.workspace)})
    assert "greeter" in upgraded.run("hook", "codex", input=event).stdout
    for agent in AGENTS:
        assert "Disconnected" in upgraded.run("disconnect", agent).stdout
    assert (upgraded.home / ".claude/settings.json").read_text() == '{"theme": "dark"}\n'
    assert not (upgraded.home / ".codex/hooks.json").exists()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
def test_the_manuals_commands_run(user, page):
    result = user.follow("".join(blocks(page, "sh")))
    assert result.returncode == 0, result.stderr


def test_the_manuals_plugins_work(user):
    for number, source in enumerate(blocks("plugins.md", "python")):
        write(user.config_file.parent / f"plugins/example{number}.py", source)
    write(user.home / "notes/skills/compost/SKILL.md", "Turn the heap.")
    user.skill("cluster", extra="requires: {files: [.kube/config]}")
    user.skill("lua", extra="requires: {bins: [luacheck]}\ninstall: [{kind: luarocks, package: luacheck}]")
    user.tool("luarocks")
    assert user.run("prompt", "--format", "tsv").stdout == "compost\t~/notes/skills/compost/SKILL.md\tTurn the heap.\n"
    assert [row["name"] for row in user.json("search", "post")["results"]] == ["compost"]
    assert "luarocks install --tree" in user.run("install", "lua", "--dry-run").stdout
    assert "Connected Our own agent" in user.run("connect", "in-house").stdout
    assert [row["state"] for row in user.json("plugins")["plugins"] if row["origin"] != "built-in"] == ["ok"] * 7


def test_the_manuals_program_runs(user):
    user.skill("triage", "Sort a bug report.")
    program = [sys.executable, "-c", blocks("python.md", "python")[0]]
    assert subprocess.check_output(program, env=user.env, cwd=user.workspace, text=True).endswith("triage ready\n")
