"""Runs each example in docs/plugins.md as the plugin file that it claims to be."""

import json
import re
import signal

import pytest
from scratch import PROJECT, gate, wait_for, write, write_skill

from openskilld import plugin
from openskilld.hooks import specs

PAGE = (PROJECT / "docs/plugins.md").read_text()
EXAMPLES = dict(re.findall(r"^### `(\w+)`$.*?^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))


@pytest.fixture(autouse=True)
def example(request, user):
    """A test named after a hook has that hook's example loaded."""
    if source := EXAMPLES.get(request.node.name.removeprefix("test_")):
        write(user.config_file.parent / "plugins/example.py", source)


def test_every_hook_has_an_example_and_a_test():
    hooks = {name for name, function in vars(specs).items() if hasattr(function, "openskilld_spec")}
    assert set(EXAMPLES) == hooks
    assert {f"test_{hook}" for hook in hooks} <= set(globals())


def test_every_public_name_can_be_imported():
    declared = re.findall(r"(\w+) as \1", (PROJECT / "openskilld/plugin.py").read_text())
    assert sorted(declared) == sorted(plugin.__all__)
    assert all(getattr(plugin, name) for name in declared)


def test_skill_roots(user, skills):
    assert skills() == {}
    write_skill(user.home / "notes/skills", "noted")
    assert skills()["noted"]["source"] == "extra"


def test_check_skill(user, skills):
    user.skill("cluster", extra=gate(requires={"files": [".kube/config"]}))
    assert (skills()["cluster"]["state"], skills()["cluster"]["missing"]["files"]) == ("blocked", [".kube/config"])
    write(user.home / ".kube/config", "")
    assert skills()["cluster"]["state"] == "ready"


def test_register_installers(user, skills):
    user.tool(
        "luarocks", 'mkdir -p "$3/bin" && printf "#!/bin/sh\\necho checked" > "$3/bin/$4" && chmod +x "$3/bin/$4"'
    )
    user.skill(
        "lua", extra=gate(requires={"bins": ["luacheck"]}, install=[{"kind": "luarocks", "package": "luacheck"}])
    )
    assert "luarocks install --tree" in user.run("install", "lua", "--yes").stdout
    assert user.run("exec", "lua", "--", "luacheck").stdout == "checked\n"


def test_register_rankers(user, ask):
    for name in ("postgres", "compost", "mail"):
        user.skill(name, "Post a letter.")
    assert [row["name"] for row in ask("/v1/search", query="post")["results"]] == ["compost", "postgres", "mail"]


def test_register_formats(user, ask):
    for number in range(20):
        user.skill(f"s{number:02}")
    assert ask("/v1/prompt", format="tsv")["text"].startswith("s00\t~/.agents/skills/s00/SKILL.md\tDoes s00.\n")
    assert 0 < len(ask("/v1/prompt", format="tsv", budget=300)["text"]) <= 300


def test_register_agents(user):
    user.skill("deploy")
    settings = write(user.home / ".in-house/settings.json", "{}\n")
    user.run("connect", "in-house")
    assert "hook in-house" in settings.read_text()
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "1", "cwd": str(user.workspace)})
    assert "Does deploy." in user.run("hook", "in-house", input=event).stdout
    user.run("disconnect", "in-house")
    assert settings.read_text() == "{}\n"


def test_skills_changed(user):
    user.skill("first")
    daemon = user.serve()
    wait_for(lambda: user.http("/v1/status")[1]["reloads"])
    daemon.send_signal(signal.SIGHUP)  # once a second reload has begun, the first has seen the skills as they are
    wait_for(lambda: user.http("/v1/status")[1]["reloads"] > 1)
    user.skill("second")
    log = user.home / "skills.log"
    assert wait_for(lambda: log.exists() and log.read_text()) == "added second\n"


def test_skill_scanners(user):
    write(user.skill("setup").with_name("run.sh"), "true\nsudo make install\n")
    assert "house-rules/sudo   run.sh:2  asks for root" in user.run("audit", "setup").stdout
