import json

import pytest
from scratch import gate, write, write_skill


def test_a_blocked_skill_names_all_that_it_lacks(user, skills):
    requires = {"bins": ["sh", "nope"], "anyBins": ["no1", "no2"], "env": ["SET", "UNSET"], "config": ["a.on", "a.off"]}
    user.skill("s", extra=gate(os=["darwin"], requires=requires))
    user.configure("settings: {a: {on: true, off: false}}")
    row = skills(env=["SET"], os="linux")["s"]
    assert row["state"] == "blocked"
    lacks = {"bins": ["nope"], "any_bins": ["no1", "no2"], "env": ["UNSET"], "config": ["a.off"], "os": ["darwin"]}
    assert row["missing"] == lacks


def test_each_caller_gets_its_own_answer(user):
    user.skill("s", extra=gate(os=["linux", "darwin"], requires={"anyBins": ["nope", "tool"], "env": ["KEY"]}))
    user.tool("tool")
    user.serve(env={"PATH": ""})
    assert "Does s." in user.run("prompt", env={"KEY": "x"}).stdout
    assert user.run("prompt", env={"KEY": " "}).stdout == ""
    assert user.run("prompt", env={"KEY": "x", "PATH": "/usr/bin"}).stdout == ""
    assert user.http("/v1/prompt", path=user.bin, env=["KEY"], os="Windows")[1]["text"] == ""


def test_a_binary_is_an_executable_regular_file_and_is_never_run(user, skills, monkeypatch):
    user.tool("real", f"touch {user.folder}/ran")
    write(user.bin / "plain", "")
    (user.bin / "folder").mkdir()
    (user.bin / "dangling").symlink_to("nowhere")
    (user.bin / "link").symlink_to("real")
    write(user.workspace / "local", "", 0o755)
    monkeypatch.chdir(user.workspace)
    user.skill("s", extra=gate(requires={"bins": ["real", "link", "plain", "folder", "dangling", "local", "./local"]}))
    lacking = skills(path=f"{user.bin}::.")["s"]["missing"]["bins"]
    assert lacking == ["plain", "folder", "dangling", "local", "./local"]
    assert not (user.folder / "ran").exists()


def test_always_skips_requires_but_not_os(user, skills):
    user.skill("here", extra=gate(always=True, requires={"bins": ["nope"]}))
    user.skill("there", extra=gate(always=True, os=["win32"]))
    assert [(row["state"], row["pinned"]) for row in skills().values()] == [("ready", False), ("blocked", False)]


def test_an_unreadable_gate_blocks(user, skills):
    user.skill("s", extra='metadata: {"openclaw": {"requires": {"bins": ["sh]}}}')
    assert "gate cannot be read" in skills()["s"]["reason"]


def test_a_blocked_winner_does_not_give_way(user, ask):
    user.skill("s")
    write_skill(user.workspace / "skills", "s", extra=gate(os=["win32"]))
    assert [row["state"] for row in ask("/v1/skills")["skills"]] == ["blocked", "shadowed"]
    assert ask("/v1/prompt")["text"] == ""


@pytest.mark.parametrize("entry", ["{env: {TOKEN: hunter2}}", "{api_key: hunter2}"])
def test_a_configured_variable_meets_the_gate_and_stays_secret(user, ask, entry):
    user.skill("s", extra=gate(skillKey="key", primaryEnv="TOKEN", requires={"env": ["TOKEN"]}))
    user.configure(f"skills:\n  key: {entry}")
    replies = [ask("/v1/prompt"), ask("/v1/skills"), ask("/v1/why", name="s"), ask("/v1/status")]
    assert "`openskilld exec s -c 'COMMAND'`" in replies[0]["text"]
    assert "hunter2" not in json.dumps(replies)


def test_the_config_disables_and_redescribes(user, skills):
    user.skill("a", extra=gate(skillKey="other"))
    user.skill("b")
    user.configure("skills:\n  a: {enabled: no}\n  other: {enabled: yes}\n  b: {description: Better.}")
    found = skills()
    assert (found["a"]["state"], found["b"]["description"]) == ("disabled", "Better.")


def test_profiles_allow_deny_and_map_paths(user, ask):
    for name in "abc":
        user.skill(name)
    user.configure(
        "profiles:\n  none: {allow: []}\n  all: {}\n"
        "  box: {allow: [a, b], deny: [b], budget: 900, format: markdown, path_map: {~/.agents/skills: /skills}}"
    )
    assert ask("/v1/prompt", profile="none")["text"] == ""
    assert ask("/v1/prompt", profile="all")["full"] == ["a", "b", "c"]
    reply = ask("/v1/prompt", profile="box")
    assert (reply["full"], reply["budget"]) == (["a"], 900)
    assert "- a (/skills/a/SKILL.md): Does a." in reply["text"]
    assert ask("/v1/prompt", profile="box", allow=["b", "c"])["text"] == ""


def test_a_manual_only_skill_costs_no_budget(user, ask, skills):
    user.skill("deploy", extra="disable-model-invocation: true")
    assert (ask("/v1/prompt")["text"], ask("/v1/prompt")["omitted"]) == ("", [])
    assert (skills()["deploy"]["state"], skills()["deploy"]["appears"]) == ("ready", None)
