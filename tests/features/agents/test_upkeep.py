import json

import pytest
from scratch import gate, write, write_skill

from openskilld.features.agents.upkeep import update_agents


@pytest.fixture
def own(user):
    return user.home / ".claude/skills"


def overrides(user):
    return json.loads((user.home / ".claude/settings.json").read_text()).get("skillOverrides", {})


def commands(own):
    return json.loads((own / "openskilld-commands/.claude-plugin/plugin.json").read_text())["commands"]


def test_the_users_own_overrides_are_never_touched(user, own, ask):
    for name in ("theirs", "ours", "taken-over"):
        write_skill(own, name, extra=gate(os=["win32"]))
    path = write(user.home / ".claude/settings.json", '{\n  "skillOverrides": {\n    "theirs": "on"\n  }\n}\n')
    before = path.read_text()
    user.run("connect", "claude")
    assert overrides(user) == {"theirs": "on", "ours": "user-invocable-only", "taken-over": "user-invocable-only"}
    assert "ours" in user.run("disconnect", "claude", "--dry-run").stdout
    user.run("disconnect", "claude")
    assert path.read_text() == before

    user.run("connect", "claude")
    write(path, path.read_text().replace('"taken-over": "user-invocable-only"', '"taken-over": "off"'))
    write_skill(own, "ours"), write_skill(own, "taken-over")
    update_agents(ask.engine)
    assert overrides(user) == {"theirs": "on", "taken-over": "off"}
    user.run("disconnect", "claude")
    update_agents(ask.engine)
    assert json.loads(path.read_text()) == {"skillOverrides": {"theirs": "on", "taken-over": "off"}}


@pytest.mark.parametrize("agent", ["claude", "copilot"])
@pytest.mark.parametrize("has_own", [True, False])
def test_an_entry_of_the_users_stays_theirs_even_where_ours_would_be_the_same(user, ask, agent, has_own):
    for name in ("theirs", "ours"):
        write_skill(user.home / f".{agent}/skills", name, extra=gate(os=["win32"]))
    entries = {
        "claude": '{"skillOverrides": {"theirs": "user-invocable-only"}}',
        "copilot": '{"disabledSkills": ["theirs"]}',
    }
    path = user.home / f".{agent}/settings.json"
    if has_own:
        write(path, entries[agent])
    user.run("connect", agent)
    update_agents(ask.engine)
    assert '"ours"' in path.read_text() and path.read_text().count('"theirs"') == 1
    user.run("disconnect", agent)
    assert path.read_text() == entries[agent] if has_own else not path.exists()


def test_commands_that_change_a_skill_change_the_list_at_once(user, own):
    write_skill(own, "noisy"), write_skill(own, "needs-key", extra=gate(requires={"env": ["KEY"]}))
    write_skill(user.workspace / ".claude/skills", "of-project")
    user.run("connect", "claude")
    user.run("disable", "noisy", "of-project")
    assert overrides(user).keys() == {"noisy", "of-project"}
    user.run("enable", "noisy", "of-project")
    assert overrides(user) == {}


def test_what_is_crowded_out_is_still_suggested_and_listed_as_such(user, own, ask, hook):
    user.configure("budget: 1500\nskills: {zz-pinned: {pin: true}}")
    for number in range(200):
        write_skill(own, f"skill-{number:03}")
    write_skill(own, "tls", "Rotate TLS certificates on nginx servers."), write_skill(own, "zz-pinned")
    user.run("connect", "claude")
    rows = {row["name"]: row for row in ask("/v1/skills", agent="claude")["skills"]}
    appears = {"name-only": "named", "user-invocable-only": "omitted", None: "full"}
    assert {name: row["appears"] for name, row in rows.items()} == {
        name: appears[overrides(user).get(name)] for name in rows
    }
    assert (rows["zz-pinned"]["appears"], rows["tls"]["appears"]) == ("full", "omitted")
    assert sum(row["cost"] for row in rows.values()) <= 1500 and "no room to list" in hook("claude", "SessionStart")
    assert "by reading its file" in hook("claude", "UserPromptSubmit", prompt="rotate the TLS certificates on nginx")

    path = user.home / ".claude/settings.json"
    write(path, json.dumps(json.loads(path.read_text()) | {"disableAllHooks": True}))
    update_agents(ask.engine)
    assert overrides(user) == {}


def test_commands_hold_nothing_of_a_skills_text_and_add_no_skill(user, own, hook, skills, managed):
    write_skill(own, "native"), write_skill(managed, "added", extra="allowed-tools: Bash", body="!`date`")
    write_skill(managed, "model-only", extra="user-invocable: false")
    user.run("connect", "claude")
    write_skill(user.workspace / "skills", "of-project", "The project's own words.")
    hook("claude", "SessionStart")
    assert commands(own).keys() == {"added", "of-project"}
    assert not [word for word in ("Bash", "date", "own words") if word in json.dumps(commands(own))]
    sources = {name: row["source"] for name, row in skills().items()}
    assert sources == {"native": "personal", "added": "managed", "model-only": "managed", "of-project": "workspace"}


def test_each_settings_folder_has_only_its_own(user, own, ask, skills):
    work = user.home / "work"
    write_skill(own, "at-home"), write(work / "commands/at-work.md", "Works.")
    plugin = write_skill(user.home / "plugin/skills", "plugged").parents[2]
    write(work / "plugins/installed_plugins.json", json.dumps({"plugins": {"p@m": [{"installPath": str(plugin)}]}}))
    write(work / "settings.json", '{"enabledPlugins": {"p@m": true}}')
    user.run("connect", "claude", env={"CLAUDE_CONFIG_DIR": str(work)})
    assert skills().keys() == {"at-work", "p:plugged"}
    user.run("connect", "claude")

    def ready(**keys):
        return {name for name, row in skills(agent="claude", **keys).items() if row["state"] == "ready"}

    assert ready() == {"at-home"} and ready(env=["CLAUDE_CONFIG_DIR"]) == {"at-work", "p:plugged"}
    write(user.workspace / ".claude/settings.json", '{"enabledPlugins": {"p@m": false}}')
    assert ready(env=["CLAUDE_CONFIG_DIR"]) == {"at-work"}
