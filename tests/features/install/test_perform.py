import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from scratch import wait_for

from openskilld.base.places import Places
from openskilld.features.install.installer import Installer
from openskilld.features.install.process import Stopped
from openskilld.features.install.record import log_tail

QUICK = {"kind": "quick", "package": "greet", "bins": ["greet"]}


@pytest.fixture(autouse=True)
def skill(installs):
    installs.skill("tool", QUICK)


@pytest.mark.parametrize(
    ("after", "cause"),
    [
        ('rm "$1/bin/greet"', "quick finished, but there is no greet"),
        ('chmod -x "$1/bin/greet"', "there is no greet"),
        ("echo out of luck; exit 3", "quick exited with status 3"),
    ],
)
def test_a_failure_gives_its_cause_and_publishes_nothing(installs, skills, after, cause):
    installs.use_quick(after=after)
    entry = installs.run()
    assert entry.state == "failed" and cause in entry.error
    assert skills()["tool"]["state"] == "blocked"
    assert installs.left_behind() == []


def test_the_tool_is_not_run_to_verify_it(installs, user):
    installs.use_quick(after=f'echo "touch {user.folder}/ran" >> "$1/bin/greet"')
    assert installs.run().state == "installed"
    assert not (user.folder / "ran").exists()


def test_failures_back_off_and_then_stop(installs, user, ask):
    installs.use_quick("echo out of luck; exit 3")
    times = [installs.run().retry_at for _ in range(3)]
    assert times[2] - times[1] > times[1] - times[0] > 0
    assert installs.states() == {"tool": ["retrying"]}
    installs.run()
    assert installs.states() == {"tool": ["failed"]}
    assert "Installing failed for 1 skill (tool)" in ask("/v1/prompt")["notices"][0]
    told = user.run("why", "tool").stdout
    assert "failed (quick exited with status 3)" in told and "out of luck" in told

    installs.use_quick()
    user.run("install", "tool")
    assert installs.output("tool") == "hello from greet"


def test_after_a_failure_the_next_recipe_gets_its_turn(installs):
    installs.use_quick()
    installs.skill("tool", QUICK | {"package": "wrong"}, QUICK)
    assert [installs.run().state, installs.run().state] == ["failed", "installed"]


def test_the_time_limit_ends_the_whole_process_group(installs, user, monkeypatch):
    monkeypatch.setattr(Installer, "seconds", 3)
    installs.use_quick(f"sleep 300 & echo $! > {user.folder}/pid; wait")
    assert "did not finish within 3 seconds" in installs.run().error
    wait_for(lambda: installs.has_ended("pid"))


def test_a_process_that_the_installer_leaves_running_neither_delays_nor_survives(installs, user):
    installs.use_quick(after=f"sleep 300 & echo $! > {user.folder}/pid")
    assert installs.run().state == "installed"
    wait_for(lambda: installs.has_ended("pid"))


def test_stopping_counts_as_no_failure(installs):
    installs.use_quick("sleep 300")
    [attempt] = installs.attempts(stop := threading.Event())
    stop.set()
    with pytest.raises(Stopped):
        attempt.run()
    assert (installs.states(), installs.left_behind()) == ({"tool": ["automatic"]}, [])


def test_attempts_at_once_install_once(installs):
    installs.use_quick()
    attempts = [installs.attempts()[0] for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        entries = list(pool.map(lambda attempt: attempt.run(), attempts))
    assert (installs.called(), entries.count(None)) == (["greet"], 3)
    assert installs.output("tool") == "hello from greet"


def test_an_installer_gets_network_settings_and_nothing_else_of_the_user(installs, user):
    installs.set(GITHUB_TOKEN="own-secret", HTTPS_PROXY="http://me:proxy-secret@127.0.0.1:1")
    user.configure("skills: {tool: {env: {API_KEY: skill-secret}}}")
    installs.use_quick(f"env | tee {user.folder}/seen; pwd >> {user.folder}/seen")
    user.run("install", "tool")
    seen = (user.folder / "seen").read_text()
    assert "proxy-secret" in seen
    assert not any(text in seen for text in ("own-secret", "skill-secret", str(user.workspace)))
    log = "\n".join(log_tail(Places.of_user(), next(installs.data.glob("tools/*")).name, 100))
    assert "HTTPS_PROXY=http://127.0.0.1:1" in log and "secret" not in log


def test_an_install_planned_between_anothers_record_and_its_link_does_nothing(installs):
    installs.use_quick()
    installs.run()
    [link] = installs.data.glob("tools/*")
    link.rename(aside := installs.data / "aside")
    [attempt] = installs.attempts()
    aside.rename(link)
    assert (attempt.run(), installs.called()) == (None, ["greet"])
