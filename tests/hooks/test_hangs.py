import time

import pytest
from scratch import gate, wait_for, write, write_skill

from openskilld.base.errors import OpenskilldError
from openskilld.hooks import leash, registry

HEAD = """
import os, time
from openskilld.plugin import *

def hang():
    while os.path.exists(HOLD):
        time.sleep(0.01)
"""


@pytest.fixture
def plugin(user):
    """Writes a plugin whose `hang()` lasts until `plugin.release()`."""
    hold = write(user.folder / "hold", "")
    user.skill("deploy")
    user.skill("review")

    def plugin(source, name="slow"):
        write(user.config_file.parent / f"plugins/{name}.py", f"HOLD = {str(hold)!r}{HEAD}{source}\n")

    plugin.release = lambda: hold.unlink(missing_ok=True)
    yield plugin
    plugin.release()


@pytest.fixture
def impatient(monkeypatch):
    for module in (leash, registry):
        monkeypatch.setattr(module, "PATIENCE", 1)


def hook(signature, body):
    return f"@hookimpl\ndef {signature}:\n    {body}\n"


def test_a_slow_import_is_left_behind_and_joins_when_it_is_done(user, ask, plugin, impatient):
    write_skill(user.folder / "more", "extra")
    plugin("hang()\n" + hook("skill_roots()", f"return '{user.folder}/more'"))
    block = ask("/v1/prompt")
    assert (block["full"], "slow failed (it hangs on import" in block["notices"][0]) == (["deploy", "review"], True)
    plugin.release()
    wait_for(lambda: "extra" in ask("/v1/prompt")["full"])
    assert ask("/v1/prompt")["notices"] == []


def test_a_source_that_hangs_for_one_workspace_still_serves_the_others(user, ask, plugin, impatient):
    write_skill(user.folder / "more", "extra")
    plugin(hook("skill_roots(context)", f"context.workspace and hang(); return '{user.folder}/more'"))
    block = ask("/v1/prompt")
    assert (block["full"], "hangs in `skill_roots`" in block["notices"][0]) == (["deploy", "review"], True)
    assert "extra" in ask("/v1/prompt", workspace=None)["full"]
    plugin.release()
    wait_for(lambda: "extra" in ask("/v1/prompt")["full"])


def test_a_gate_that_hangs_blocks_only_that_skill_until_it_returns(skills, plugin, impatient):
    plugin(hook("check_skill(skill)", "skill.name == 'deploy' and hang(); yield from ()"))
    assert {name: row["state"] for name, row in skills().items()} == {"deploy": "blocked", "review": "ready"}
    assert "plugin slow failed (it hangs in `check_skill`" in skills()["deploy"]["reason"]
    plugin.release()
    wait_for(lambda: skills()["deploy"]["state"] == "ready")


def test_a_ranker_or_a_format_that_hangs_gives_way(ask, plugin, impatient):
    ranker = "class Slow:\n    name = 'slow'\n    def rank(self, question): hang()\n"
    plugin(ranker + hook("register_rankers()", "return [Slow()]"))
    plugin(hook("register_formats()", "return Format('odd', lambda *_: hang(), lambda *_: '')"), "shape")
    assert ask("/v1/search", query="deploy")["results"][0]["name"] == "deploy"
    with pytest.raises(OpenskilldError, match=r"Plugin shape failed \(it hangs in `entry`"):
        ask("/v1/prompt", format="odd")
    assert [row["name"] for row in ask("/v1/plugins")["plugins"] if row["state"] == "failed"] == ["shape", "slow"]


def test_a_hook_that_registers_late_is_taken_in(ask, plugin, impatient):
    plugin(hook("register_formats()", "hang(); return Format('odd', lambda name, *_: name, lambda all, _: all[0])"))
    assert "hangs in `register_formats`" in ask("/v1/prompt")["notices"][0]
    plugin.release()
    wait_for(lambda: not ask("/v1/prompt")["notices"])
    assert ask("/v1/prompt", format="odd")["text"] == "deploy"


def test_an_endless_loop_is_ended_and_not_called_again(user, ask, plugin, impatient, monkeypatch):
    monkeypatch.setattr(leash, "_LOOP_SECONDS", 0.1)
    body = f"try:\n        sum(1 for _ in iter(int, 1))\n    finally:\n        open('{user.folder}/ended', 'a')"
    plugin(hook("skill_roots()", body))
    assert ask("/v1/prompt")["full"] == ["deploy", "review"]
    wait_for((user.folder / "ended").exists)
    assert ask.engine.settings.get(time.monotonic()).plugins.epoch == 0


def test_the_daemon_outlives_a_gate_that_always_hangs_and_a_command_exits(user, plugin):
    daemon = user.serve()
    for number in range(20):
        user.skill(f"more-{number}")
    plugin(hook("check_skill()", "hang()") + hook("skills_changed()", "hang()"))
    assert user.json("status")["skills"]["blocked"] == 22
    assert "Plugin slow failed (it hangs" in user.run("prompt").stderr
    daemon.terminate()
    assert daemon.wait(30) == 0
    plugin("hang()")
    assert "it hangs on import" in user.run("prompt").stderr


def test_a_skill_that_counts_on_a_gate_waits_for_its_slow_import(user, skills, plugin, impatient):
    user.skill("needy", extra=gate(requires={"files": ["x"]}))
    plugin("hang()\n" + hook("check_skill()", "return []"))
    assert (skills()["needy"]["state"], skills()["deploy"]["state"]) == ("blocked", "ready")
    plugin.release()
    wait_for(lambda: skills()["needy"]["state"] == "ready")
