import json
import signal

import pytest
from scratch import wait_for

QUICK = {"kind": "quick", "package": "greet", "bins": ["greet"]}


def settle(installs, name):
    """Returns once the daemon has reviewed everything so far: it has installed for a skill written afterwards."""
    installs.skill(name, {"quick": name}, bins=[name])
    wait_for(lambda: installs.state(name) == "ready")


def test_what_needs_approval_is_never_run_whatever_a_request_says(installs, registry, user):
    installs.use_quick()
    installs.use_brew()
    user.tool("present")
    installs.skill("brewed", {"brew": "greet"})
    installs.skill("shell", {"kind": "shell", "command": f"echo shell >> {installs.calls}"})
    installs.skill("loopback", {"download": registry.serve("/greet", "tool")})
    installs.skill("has-it", {"quick": "present"}, bins=["present"])
    installs.skill("elsewhere", QUICK, os=["win32"])
    installs.skill("untrusted", QUICK, root=user.workspace / "skills")
    user.serve()
    assert user.http("/v1/prompt", workspace=user.workspace, path="", os="win32", home=user.workspace)[0] == 200
    settle(installs, "witness")
    assert (installs.called(), registry.requests) == (["witness"], [])
    for command in ("prompt", "list"):
        notices = user.run(command).stderr
        assert "`openskilld install brewed loopback`" in notices and f"`openskilld trust {user.workspace}`" in notices


def test_after_trust_the_daemon_installs_for_a_workspace_that_nobody_has_asked_about(installs, user):
    installs.use_quick()
    installs.skill("tool", QUICK, root=user.workspace / "skills")
    user.serve()
    user.run("trust")
    wait_for(installs.called)
    wait_for(lambda: installs.state("tool") == "ready")

    installs.skill("tool", QUICK | {"package": "edited"}, root=user.workspace / "skills")
    settle(installs, "witness")
    assert installs.called() == ["greet", "witness"]


def test_reading_commands_install_nothing(installs, user):
    installs.use_quick()
    installs.skill("tool", QUICK)
    for command in (["prompt"], ["list"], ["why", "tool"], ["install", "--dry-run"]):
        user.run(*command)
    assert installs.called() == [] and not installs.data.exists()


def test_a_failure_is_retried(installs, user):
    installs.use_quick(f"[ $(wc -l < {installs.calls}) = 2 ] || exit 1")
    installs.skill("tool", QUICK)
    user.serve()
    wait_for(lambda: installs.state("tool") == "ready")
    assert installs.called() == ["greet", "greet"]


def test_what_was_uninstalled_stays_removed_until_asked_for(installs, user):
    installs.use_quick()
    installs.skill("tool", QUICK)
    user.serve()
    wait_for(lambda: installs.state("tool") == "ready")
    user.run("uninstall", "tool")
    assert (installs.state("tool"), installs.left_behind()) == ("blocked", [])
    installs.skill("tool", QUICK, QUICK | {"package": "alternative"})
    user.run("install", "--yes")
    settle(installs, "witness")
    assert installs.called() == ["greet", "witness"]
    user.run("install", "tool")
    assert installs.state("tool") == "ready"


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_kill_in_mid_install_leaves_nothing_half_done(installs, user, skills, number):
    installs.use_quick(
        after=f"sleep 300 & echo $! > {user.folder}/draft; mv {user.folder}/draft {user.folder}/pid; wait"
    )
    installs.skill("tool", QUICK)
    daemon = user.serve()
    wait_for((user.folder / "pid").exists)
    [step] = user.http("/v1/why", name="tool")[1]["install"]["steps"]
    assert (step["state"], user.http("/v1/status")[1]["installing"]) == ("installing", ["quick greet"])
    daemon.send_signal(number)
    daemon.wait(30)
    wait_for(lambda: installs.has_ended("pid"))
    assert skills()["tool"]["state"] == "blocked"

    installs.use_quick()
    user.serve()
    wait_for(lambda: installs.state("tool") == "ready")
    wait_for(lambda: len(list(installs.data.glob("builds/*/*"))) == 1)
    [entry] = json.loads((installs.data / "installs.json").read_text())["installs"].values()
    assert (entry["skills"], entry["by_hand"], entry["failures"]) == (["tool"], False, 0)
