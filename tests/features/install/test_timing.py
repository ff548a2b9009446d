"""When the daemon installs, and how much."""

import json
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from scratch import wait_for

from openskilld.base.places import Places
from openskilld.features.install import space, store
from openskilld.features.install.operations import supply
from openskilld.features.install.record import installs_record

MEGABYTE = 'head -c 1048576 /dev/zero > "$1/data"'


def tool(installs, name, age=0, **block):
    file = installs.skill(name, {"quick": name, "bins": [name]}, bins=[name], **block)
    os.utime(file, (time.time() - age,) * 2)
    return file


def need(installs, user, name):
    user.http(f"/v1/skills/{name}")
    wait_for(lambda: installs.state(name) == "ready")


@pytest.mark.parametrize("before", [True, False], ids=["at once", "one by one"])
def test_ten_new_skills_an_hour_are_installed_for_and_the_rest_on_first_need(installs, user, before):
    installs.use_quick()
    names = [f"tool{number}" for number in range(14)]
    daemon = None if before else user.serve()
    for name in names:
        tool(installs, name)
        time.sleep(0 if before else 0.1)
    daemon = daemon or user.serve()
    wait_for(lambda: len(list(installs.data.glob("tools/[!.]*"))) == 10)
    daemon.terminate()
    daemon.wait(30)
    user.serve()
    need(installs, user, late := min(set(names) - set(installs.called())))
    assert installs.called()[10:] == [late]


def test_a_skill_that_was_there_all_along_waits_for_its_first_need(installs, user):
    installs.use_quick()
    tool(installs, "old", age=7200)
    user.serve()
    tool(installs, "copied", age=7200)
    wait_for(lambda: installs.state("copied") == "ready")
    assert installs.called() == ["copied"]
    assert "installed on first need" in user.run("prompt").stderr
    assert "load it again in a moment" in user.run("show", "old", code=1).stderr
    wait_for(lambda: installs.state("old") == "ready")


def test_with_auto_off_no_need_installs_anything(installs, user, ask):
    installs.use_quick()
    user.configure("install: {auto: false}")
    tool(installs, "tool")
    [step] = supply(ask.engine, installs.catalog().caller, "tool", print)
    assert (step.reason, installs.called()) == ("`install.auto` is off", [])


@pytest.mark.parametrize(
    ("requires", "reason"),
    [
        ({"config": ["voice.enabled"]}, "needs the setting voice.enabled"),
        ({"env": ["UNSET_TOKEN"]}, "needs UNSET_TOKEN"),
        ({"bins": ["tool", "unheard-of"]}, "no recipe gives unheard-of"),
    ],
)
def test_nothing_is_fetched_unasked_until_the_tool_is_all_that_a_skill_lacks(installs, requires, reason):
    installs.use_quick()
    tool(installs, "tool", requires={"bins": ["tool"]} | requires)
    [step] = installs.plan()["tool"].steps
    assert (step.state, step.allowed) == ("needs_install", False) and reason in step.reason


def test_installs_that_hang_are_cancelled_when_their_skills_go(installs, user):
    installs.use_quick(f'case "$2" in hang*) echo $$ > "$1/pid"; mv "$1/pid" {user.folder}/$2; sleep 300;; esac')
    files = [tool(installs, f"hang{number}") for number in range(3)]
    user.serve()
    wait_for(lambda: len(list(user.folder.glob("hang*"))) == 3)
    tool(installs, "next")
    for file in files:
        file.unlink()
    wait_for(lambda: installs.state("next") == "ready")
    wait_for(lambda: all(installs.has_ended(f"hang{number}") for number in range(3)))
    wait_for(lambda: len(list(installs.data.glob("builds/*"))) == 1)


def test_a_need_tries_again_what_has_been_given_up_on(installs, user, ask):
    installs.use_quick("exit 1")
    tool(installs, "tool")
    for _ in range(4):
        installs.run()
    with installs_record(Places.of_user()).edit() as record:
        next(iter(record.installs.values())).at = "2020-01-01T00:00:00Z"
    installs.use_quick()
    user.serve()
    need(installs, user, "tool")


def test_supply_does_the_work_itself_and_tries_a_failure_again(installs, ask):
    installs.use_quick("echo Connection refused; exit 1")
    tool(installs, "tool")
    caller, said = installs.catalog().caller, []
    [step] = supply(ask.engine, caller, "tool", said.append)
    assert "cannot be reached" in step.reason
    installs.use_quick()
    assert supply(ask.engine, caller, "tool", said.append) == []
    assert said == ["Installing quick tool for tool"] * 2


def test_unasked_installs_keep_within_max_size_even_when_they_run_together(installs, user):
    installs.use_quick(after=MEGABYTE)
    user.configure("install: {max_size: 2.5 MB}")
    for name in "abc":
        tool(installs, name)
    user.serve()
    record = installs.data / "installs.json"
    wait_for(lambda: record.exists() and len(json.loads(record.read_text())["installs"]) == 3)
    wait_for(lambda: user.http("/v1/status")[1]["installing"] == [])
    [left] = [name for name in "abc" if installs.state(name) == "blocked"]
    [step] = user.json("why", left)["install"]["steps"]
    assert step["state"] == "needs_install" and "install.max_size" in step["reason"]
    assert 2 * 2**20 < user.json("tools")["unasked_size"] < 2.5 * 2**20
    user.configure("install: {max_size: 4MB}")
    need(installs, user, left)


def test_a_build_that_is_recorded_but_not_yet_published_keeps_its_room(installs, user, monkeypatch):
    installs.use_quick(after=MEGABYTE)
    user.configure("install: {max_size: 1.5 MB}")
    for name in "ab":
        tool(installs, name)
    publish = store.publish
    monkeypatch.setattr(store, "publish", lambda *given: (time.sleep(0.5), publish(*given)))
    with ThreadPoolExecutor() as pool:
        entries = pool.map(lambda attempt: attempt.run(), installs.attempts())
    assert sorted(entry.state for entry in entries) == ["installed", "too_large"]


def test_an_install_is_stopped_as_it_outgrows_the_limit_and_install_has_none(installs, user, monkeypatch):
    monkeypatch.setattr(space, "MAX_UNASKED_BYTES", 1000)
    installs.use_quick(f"{MEGABYTE}; sleep 300")
    tool(installs, "tool")
    assert (installs.run().state, installs.left_behind()) == ("too_large", [])
    installs.use_quick(MEGABYTE)
    user.configure("install: {max_size: 0}")
    user.run("install", "tool")


def test_files_that_python_tools_share_count_once(installs, user, registry):
    url = registry.wheel("big", files={"data": random.Random(0).randbytes(400_000).hex()})
    size = len(registry.files[url.removeprefix(registry.url)])
    registry.serve("/simple/big/", f'<a href="{url}" data-size="{size}">big-1.2.3-py3-none-any.whl</a>')
    user.configure("install: {max_size: 1.5 MB}")
    for name in ("one", "two"):
        registry.wheel(name, requires=["big"])
        installs.skill(name, {"pip": name}, bins=[name])
        assert installs.run().error == ""
    assert user.json("tools")["size"] < 1.5 * 2**20


def test_a_recipe_that_the_user_adds_to_the_config_is_new(installs, user):
    installs.use_quick()
    os.utime(installs.skill("tool"), (0, 0))
    user.serve()
    user.configure("skills: {tool: {install: [{quick: greet}]}}")
    wait_for(lambda: installs.state("tool") == "ready")
