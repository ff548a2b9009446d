import json
import os
import resource
import shlex
import subprocess

import pytest
from scratch import COMMAND, gate, write, write_skill

from openskilld.base.places import Places
from openskilld.cli.doctor.agents import check_agents
from openskilld.features.builtins import BUILT_IN
from openskilld.hooks.registry import Plugins

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "opencode": ".config/opencode/plugins/openskilld.js",
    "copilot": ".copilot/hooks/openskilld.json",
    "cursor": ".cursor/hooks.json",
    "pi": ".pi/agent/extensions/openskilld.js",
    "openclaw": ".openclaw/extensions/openskilld/index.js",
}
MINE = '\ufeff{\r\n\t// mine\r\n\t"env": {"KEY": "s3cret"},\r\n\t"theme": "dark", /* mine too */\r\n}\r\n'.encode()


def files_of(user):
    files = [path for path in user.home.rglob("*") if path.is_file() and {".local", ".cache"}.isdisjoint(path.parts)]
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize("agent", FILES)
def test_connecting_twice_then_disconnecting_leaves_no_file(user, agent):
    assert "Connected" in user.run("connect", agent).stdout
    connected = files_of(user)
    assert COMMAND.encode() in connected[user.home / FILES[agent]]
    assert "already connected" in user.run("connect", agent).stdout
    assert files_of(user) == connected
    user.run("disconnect", agent)
    assert files_of(user) == {}


def test_a_linked_file_keeps_its_link_mode_and_bytes(user):
    target = write(user.home / "dotfiles/gemini.json", MINE, 0o640)
    (link := user.home / FILES["gemini"]).parent.mkdir()
    link.symlink_to(target)
    user.run("connect", "gemini")
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o640
    assert b"hook gemini" in target.read_bytes() and b"/* mine too */" in target.read_bytes()
    user.run("disconnect", "gemini")
    assert link.is_symlink() and target.read_bytes() == MINE


def test_a_hard_link_stays_one(user):
    os.link(write(user.home / FILES["claude"], "{}"), twin := user.home / "twin.json")
    user.run("connect", "claude")
    assert "hook claude" in twin.read_text()


def test_a_full_disk_leaves_a_hard_linked_file_as_it_was(user):
    before = json.dumps({"notes": "x" * 8100})
    os.link(path := write(user.home / FILES["claude"], before), user.home / "twin.json")
    result = subprocess.run(
        [COMMAND, "connect", "claude"],
        env=user.env | {"PYTHONDONTWRITEBYTECODE": "1"},  # the limit would cut that short too
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and str(path) in result.stderr
    assert path.read_text() == before


def test_read_only_settings_get_what_to_add_and_then_count_as_connected(user):
    path = write(user.home / FILES["claude"], "{}", 0o444)
    assert "hook claude" in user.run("connect", "claude", "--dry-run").stdout
    refused = user.run("connect", "claude", code=1)
    assert path.read_text() == "{}" and "read-only" in refused.stderr
    path.unlink()
    write(path, json.dumps(json.loads(refused.stdout.partition("It needs:")[2])), 0o444)
    assert "already connected" in user.run("connect", "claude").stdout
    assert [check.state for check in check_agents(Places.of_user(), Plugins(BUILT_IN))] == ["ok"]


def test_with_no_name_the_installed_agents_are_offered(user):
    assert "No agent" in user.run("connect").stdout
    user.tool("codex"), write(user.home / ".gemini/settings.json", "{}"), write_skill(user.home / ".claude/skills", "a")
    before = files_of(user)
    assert "Found Codex (codex), Gemini CLI (gemini)." in user.run("connect").stdout and files_of(user) == before
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"n\n\n")
    asked = subprocess.run([COMMAND, "connect"], env=user.env, stdin=terminal, capture_output=True, text=True).stdout
    os.close(keyboard), os.close(terminal)
    assert "Connected Gemini" in asked and "Connected Codex" not in asked
    user.configure("daemon: {on_demand: true}")
    said = user.run("connect", "--yes").stdout
    assert "Connected Codex" in said and "daemon.on_demand: false" in said


def test_doctor_updates_old_connections_and_keeps_their_profile_and_positions(user):
    def group(command):
        return {"hooks": [{"type": "command", "command": command, "timeout": 15}]}

    user.configure("profiles: {work: {}}")
    user.run("connect", "codex"), user.run("connect", "copilot")
    ours, mine = group(f"{COMMAND} hook codex --profile work"), group("true")
    old = {"SessionStart": [ours, mine], "SubagentStart": [ours], "UserPromptSubmit": [ours]}
    path = write(user.home / FILES["codex"], json.dumps({"hooks": old}))
    (user.home / FILES["copilot"]).unlink()
    assert user.run("doctor", code=None).stdout.count("out of date") == 2
    assert user.run("doctor", "--fix", code=None).stderr.count("up to date") == 2
    hooks = json.loads(path.read_text())["hooks"]
    assert hooks == old | {"PreToolUse": [{"matcher": "Bash", **ours}]} and (user.home / FILES["copilot"]).exists()
    user.run("disconnect", "codex")
    assert json.loads(path.read_text()) == {"hooks": {"SessionStart": [mine]}}


def test_cursors_file_stays_valid_for_the_users_own_hooks(user):
    user.run("connect", "cursor")
    settings = json.loads((path := user.home / FILES["cursor"]).read_text())
    assert settings == {"version": 1, "hooks": {"sessionStart": [{"command": f"{COMMAND} hook cursor"}]}}
    settings["hooks"]["sessionStart"].append({"command": "true"})
    write(path, json.dumps(settings))
    user.run("disconnect", "cursor")
    assert json.loads(path.read_text()) == {"version": 1, "hooks": {"sessionStart": [{"command": "true"}]}}


def test_openclaws_json5_keeps_its_bytes(user):
    mine = "{\n  // mine\n  gateway: { port: 0x10, 'name': 'it\\'s', ratio: .5, },\n  plugins: { entries: {} },\n}\n"
    path = write(user.home / ".openclaw/openclaw.json", mine)
    user.run("connect", "openclaw")
    assert "allowConversationAccess" in path.read_text()
    user.run("disconnect", "openclaw")
    assert path.read_text() == mine and not (user.home / ".openclaw/extensions/openskilld").exists()


def test_a_dry_run_shows_the_diff_and_writes_nothing(user):
    path = write(user.home / FILES["claude"], MINE)
    shown = user.run("connect", "claude", "--dry-run").stdout
    assert f"+++ {path}" in shown and '+\t"hooks": {' in shown and "s3cret" not in shown
    assert path.read_bytes() == MINE and not (user.home / ".local").exists()


def test_our_record_holds_none_of_the_users_settings(user):
    write(user.home / FILES["claude"], MINE)
    user.run("connect", "claude")
    assert "s3cret" not in (user.home / ".local/share/openskilld/connections.json").read_text()


@pytest.mark.parametrize(
    ("agent", "name", "content", "cause"),
    [
        ("claude", FILES["claude"], '{"a": }', "line 1 column 7"),
        ("claude", FILES["claude"], "{}".encode("utf-16"), "not UTF-8"),
        ("codex", ".codex/config.toml", "model = ", "does not parse"),
        ("opencode", FILES["opencode"], "// my own plugin", "did not write it"),
    ],
)
def test_one_unusable_file_stops_every_change(user, agent, name, content, cause):
    path = write(user.home / name, content)
    before = files_of(user)
    message = user.run("connect", agent, code=1).stderr
    assert str(path) in message and cause in message
    assert files_of(user) == before


def test_an_unknown_agent_is_named_with_the_nearest(user):
    assert "Did you mean 'claude'" in user.run("connect", "claud", code=2).stderr


def test_another_installations_hook_is_replaced_and_needs_no_record(user):
    old = {"hooks": [{"type": "command", "command": "'/old place/openskilld' hook claude"}]}
    mine = {"hooks": [{"type": "command", "command": "openskilld prompt"}]}
    path = write(user.home / FILES["claude"], json.dumps({"hooks": {"SessionStart": [old, mine]}}))
    user.run("connect", "claude")
    assert "/old place" not in path.read_text()
    (user.home / ".local/share/openskilld/connections.json").unlink()
    user.run("disconnect", "claude")
    assert json.loads(path.read_text()) == {"hooks": {"SessionStart": [mine]}}


def test_the_written_command_works_from_a_moved_settings_folder(user):
    folder = user.home / "it's $mine; really"
    write_skill(folder / "skills", "native")
    user.skill("ours")
    user.run("connect", "claude", env={"CLAUDE_CONFIG_DIR": str(folder)})
    command = json.loads((folder / "settings.json").read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(user.workspace)})
    said = subprocess.run(command, shell=True, env=user.env, input=event, capture_output=True, text=True).stdout
    assert "Does ours." in said and "native" not in said
    assert "already" in user.run("connect", "claude", env={"CLAUDE_CONFIG_DIR": str(folder)}).stdout
    user.run("connect", "claude")
    user.run("disconnect", "claude", env={"CLAUDE_CONFIG_DIR": str(folder)})
    assert not (folder / "settings.json").exists() and (user.home / FILES["claude"]).exists()


@pytest.mark.parametrize(
    ("agent", "variable", "name"),
    [
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/openskilld.js"),
        ("copilot", "COPILOT_HOME", "hooks/openskilld.json"),
    ],
)
def test_each_hosts_own_variable_moves_its_folder(user, agent, variable, name):
    user.run("connect", agent, env={variable: str(user.home / "moved")})
    assert list(files_of(user)) == [user.home / "moved" / name]


def test_codex_keeps_its_list_until_this_very_hook_is_approved(user):
    hooks = user.home / FILES["codex"]
    stale = f'[hooks.state."{hooks}:session_start:0:0"]\ntrusted_hash = "sha256:of-another-command"\n'
    config = write(user.home / ".codex/config.toml", stale)
    for _ in range(2):
        assert "/hooks" in user.run("connect", "codex").stdout
    assert config.read_text() == stale


@pytest.mark.parametrize(
    "obstacle",
    [
        {"hooksConfig": {"enabled": False}},
        {"hooksConfig": {"disabled": [shlex.join([COMMAND, "hook", "gemini"])]}},
        {"mcp": {"allowed": ["other"]}},
    ],
)
def test_gemini_gets_its_list_back_when_we_could_not_run(user, obstacle):
    path = user.home / FILES["gemini"]
    user.run("connect", "gemini")
    assert json.loads(path.read_text())["skills"] == {"enabled": False}
    write(path, json.dumps(json.loads(path.read_text()) | obstacle))
    assert "One step is left" in user.run("connect", "gemini").stdout
    assert "skills" not in json.loads(path.read_text())


def test_a_hosts_own_folders_are_read_only_while_it_is_connected(user, skills):
    extensions = user.home / ".gemini/extensions"
    write_skill(user.home / ".gemini/skills", "personal")
    write_skill(user.workspace / ".gemini/skills", "project", extra=gate(always=True))
    write_skill(extensions / "on/skills", "extended")
    write_skill(extensions / "off/skills", "switched-off")
    write(extensions / "extension-enablement.json", json.dumps({"off": {"overrides": [f"!{user.home}/*"]}}))
    write_skill(user.home / "src/skills", "linked")
    install = {"type": "link", "source": str(user.home / "src")}
    write(extensions / "link/.gemini-extension-install.json", json.dumps(install))
    assert not skills()
    user.run("connect", "gemini")
    sources = {name: row["source"] for name, row in skills().items()}
    assert sources == {"personal": "personal", "project": "project", "extended": "extra", "linked": "extra"}
    write_skill(extensions / "later/skills", "later")
    assert "later" in skills()
    user.run("disconnect", "gemini")
    assert not skills()


def test_a_plugin_adds_an_agent(user):
    plugin = """
from openskilld.features.agents.agent import Agent, Wiring
from openskilld.features.agents.editing.additions import Additions
from openskilld.plugin import hookimpl

class Acme(Agent):
    name, title, default_folder = "acme", "Acme", ".acme"

    def wiring(self, folder):
        return Wiring([Additions(f"{folder}/settings.json", dict.fromkeys(self.events, self.hook_group(folder)))])

@hookimpl
def register_agents():
    return [Acme()]
"""
    write(user.config_file.parent / "plugins/acme.py", plugin)
    user.skill("pdf")
    user.run("connect", "acme")
    assert "hook acme" in (user.home / ".acme/settings.json").read_text()
    assert "Does pdf." in user.run("hook", "acme", input='{"hook_event_name": "SessionStart"}').stdout


def test_a_checkup_finds_the_step_that_is_left_and_a_hook_that_was_removed(user):
    for agent in ("claude", "codex", "cursor"):
        user.run("connect", agent)
    write(user.home / FILES["claude"], "{}")
    claude, codex, cursor = check_agents(Places.of_user(), Plugins(BUILT_IN))
    assert "openskilld connect claude" in claude.fix and "/hooks" in codex.fix and cursor.state == "ok"


def test_gemini_gets_its_list_back_even_where_our_record_is_lost(user):
    path = write(user.home / FILES["gemini"], '{"theme": "dark"}')
    user.run("connect", "gemini")
    (user.home / ".local/share/openskilld/connections.json").unlink()
    user.run("disconnect", "gemini")
    assert path.read_text() == '{"theme": "dark"}'


def test_the_user_hears_when_leaving_codex_moves_their_own_hooks(user):
    user.run("connect", "codex")
    settings = json.loads((path := user.home / FILES["codex"]).read_text())
    settings["hooks"]["SessionStart"].append({"hooks": [{"type": "command", "command": "true"}]})
    write(path, json.dumps(settings))
    user.run("connect", "codex")
    assert json.loads(path.read_text()) == settings
    assert "/hooks" in user.run("disconnect", "codex").stdout
