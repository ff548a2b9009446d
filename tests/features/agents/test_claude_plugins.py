"""The files here have the shapes that Claude Code 2.1 writes."""

import json

import pytest
from scratch import write, write_skill


class Claude:
    def __init__(self, user):
        self.folder = user.home / ".claude"
        self.market = self.folder / "plugins/marketplaces/shop"
        self.installed, self.enabled, self.entries = {}, {}, []

    def install(self, name, enabled=True, manifest=None, kind="github", **entry):
        folder = self.folder / f"plugins/cache/shop/{name}/1.0.0"
        self.installed[f"{name}@shop"] = [{"scope": "user", "installPath": str(folder)}]
        self.enabled[f"{name}@shop"] = enabled
        self.entries.append({"name": name, "source": f"./{name}", **entry})
        known = {"shop": {"source": {"source": kind}, "installLocation": str(self.market)}}
        write(self.folder / "plugins/installed_plugins.json", json.dumps({"version": 2, "plugins": self.installed}))
        write(self.folder / "plugins/known_marketplaces.json", json.dumps(known))
        write(self.folder / "settings.json", json.dumps({"enabledPlugins": self.enabled}))
        write(self.market / ".claude-plugin/marketplace.json", json.dumps({"plugins": self.entries}))
        if manifest:
            write(folder / ".claude-plugin/plugin.json", json.dumps(manifest))
        return folder


@pytest.fixture
def claude(user):
    return Claude(user)


def test_an_enabled_plugin_gives_prefixed_skills_and_commands(user, claude, skills, ask):
    user.skill("pdf")
    assert set(skills()) == {"pdf"}
    folder = claude.install("docs")
    write_skill(folder / "skills", "pdf", body="${CLAUDE_PLUGIN_ROOT}/bin")
    write(folder / "commands/sub/go.md", "Go.")
    sources = {name: row["source"] for name, row in skills().items()}
    assert sources == {"pdf": "personal", "docs:pdf": "extra", "docs:sub:go": "extra"}
    assert ask("/v1/dispatch", text="/docs:pdf")["body"] == f"{folder}/bin"
    claude.install("docs", enabled=False)
    assert set(skills()) == {"pdf"}


def test_a_workspace_cannot_enable_a_plugin(user, claude, skills):
    write_skill(claude.install("docs", enabled=None) / "skills", "pdf")
    for name in ("settings.json", "settings.local.json"):
        write(user.workspace / ".claude" / name, '{"enabledPlugins": {"docs@shop": true}}')
    user.run("trust")
    assert skills() == {}


def test_manifests_and_marketplace_entries_choose_the_folders(claude, skills):
    custom = claude.install("custom", manifest={"name": "own", "skills": ["./more", "../x"], "commands": "./cmds"})
    shared = claude.install("shared", source="./", skills=["./skills/taken"])
    for root, name in ((custom, "skills/a"), (custom, "more/b"), (custom.parent, "x/outside")):
        write_skill(root, name)
    for name in ("taken", "left"):
        write_skill(shared / "skills", name)
    write(custom / "cmds/c.md", "C.")
    write(custom / "commands/replaced.md", "D.")
    write(claude.install("single") / "SKILL.md", "---\nname: top\ndescription: d\n---\n")
    assert set(skills()) == {"own:a", "own:b", "own:c", "shared:taken", "single:top"}


def test_a_local_marketplace_is_read_where_it_lies(claude, skills):
    write_skill(claude.install("dev", kind="directory") / "skills", "copied")
    write_skill(claude.market / "dev/skills", "live")
    assert set(skills()) == {"dev:live"}


def test_a_plugin_cannot_link_to_the_users_files(user, claude, skills):
    link = claude.install("docs") / "skills/leak/SKILL.md"
    link.parent.mkdir(parents=True)
    link.symlink_to(write(user.home / "diary.md", "Private."))
    assert skills()["leak"]["state"] == "invalid"


def test_a_broken_file_is_named_until_it_is_repaired_and_harms_no_other_plugin(claude, ask):
    write_skill(claude.install("good") / "skills", "a")
    claude.installed["odd@shop"], claude.enabled["odd@shop"] = [7, {"installPath": []}], True
    manifest = write(claude.install("bad") / ".claude-plugin/plugin.json", "{oops")
    block = ask("/v1/prompt")
    assert block["full"] == ["good:a"] and str(manifest) in block["notices"][0]
    write(manifest, '\ufeff{"name": "bad", "skills": 3}\r\n')
    assert ask("/v1/prompt")["notices"] == []
