"""What watching costs, and that answers stay right when it fails."""

import os
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

from scratch import wait_for, write, write_skill

from openskilld.client.events import changes
from openskilld.daemon.watching import Follower
from openskilld.discovery.root import Root
from openskilld.discovery.tree import Tree
from openskilld.engine.engine import MAX_VIEWS


def watches(daemon):
    """Those of the barrier, whose descriptor is the first."""
    descriptors = sorted(Path(f"/proc/{daemon.pid}/fd").iterdir(), key=lambda path: int(path.name))
    first = next(path.name for path in descriptors if "inotify" in os.path.realpath(path))
    return Path(f"/proc/{daemon.pid}/fdinfo/{first}").read_text().count("inotify wd:")


def names(user, **keys):
    return user.http("/v1/prompt", **keys)[1]["full"]


def test_five_hundred_workspaces_share_few_threads_and_descriptors(user, status):
    user.skill("mine")
    daemon = user.serve()
    for number in range(500):
        workspace = user.folder / f"w{number}"
        for root in ("skills", ".claude/skills", ".agents/skills"):
            write_skill(workspace / root, f"own-{number}")
        assert names(user, workspace=workspace) == [f"own-{number}", "mine"]
    wait_for(lambda: status()["watching"]["roots"] > 64)
    assert len(os.listdir(f"/proc/{daemon.pid}/task")) < 150
    assert len(os.listdir(f"/proc/{daemon.pid}/fd")) < 256
    assert status()["workspaces"] <= MAX_VIEWS
    write_skill(user.folder / "w0/skills", "later")
    assert "later" in names(user, workspace=user.folder / "w0")


def test_what_a_skill_keeps_in_its_folder_costs_no_watch_and_no_reload(user, status):
    user.skill("a")
    daemon = user.serve()
    wait_for(lambda: watches(daemon) == 2)
    wait_for(lambda: (before := status()["reloads"], time.sleep(0.3)) and status()["reloads"] == before)
    reloads = status()["reloads"]
    for number in range(100):
        write(user.personal / f"a/node_modules/p{number}/index.js", "")
        write(user.personal / "a/memory.md", str(number))
        time.sleep(0.005)
    assert watches(daemon) == 2 and status()["reloads"] <= reloads + 2


def test_a_mount_over_a_skill_is_seen(user, serve_confined):
    folder = user.skill("a", "Covered.").parent
    over = write_skill(user.folder, "a", "Mounted.").parent
    daemon = serve_confined("true")
    wait_for(lambda: watches(daemon) == 2)
    enter = ["nsenter", "--target", str(daemon.pid), "--user", "--mount", "--preserve-credentials"]
    subprocess.run([*enter, "mount", "--bind", over, folder], check=True)
    assert "Mounted." in user.http("/v1/prompt")[1]["text"]


def test_watchdog_follows_a_root_that_the_barrier_cannot_vouch_for(user, status, serve_confined):
    user.personal.mkdir(parents=True)
    daemon = serve_confined("mount -t ramfs none ~/.agents/skills")
    inside = Path(f"/proc/{daemon.pid}/root{user.personal}")
    wait_for(lambda: status()["watching"]["roots"])
    assert watches(daemon) == 0
    events = changes({})
    next(events)
    write_skill(inside, "a")
    assert next(events)["added"] == ["a"]
    for number in range(1500):
        (inside / f"a/node_modules/p{number}").mkdir(parents=True)
    wait_for(lambda: status()["watching"]["state"] == "degraded")
    assert "move dependency folders out" in user.run("doctor").stdout
    shutil.rmtree(inside / "a/node_modules")
    daemon.send_signal(signal.SIGHUP)
    wait_for(lambda: status()["watching"]["state"] == "ok")


def test_a_root_that_an_untrusted_workspace_links_elsewhere_is_not_watched(user, status):
    write_skill(user.folder / "elsewhere", "outside")
    (user.workspace / "skills").symlink_to(user.folder / "elsewhere")
    write_skill(user.workspace / ".agents/skills", "inside")
    daemon = user.serve()
    assert names(user, workspace=user.workspace) == ["inside"]
    wait_for(lambda: status()["watching"]["roots"])
    assert watches(daemon) == 2
    user.run("trust")
    wait_for(lambda: watches(daemon) == 4)


def test_a_root_that_is_deleted_and_made_again_is_watched_again(user):
    user.skill("a")
    daemon = user.serve()
    wait_for(lambda: watches(daemon) == 2)
    shutil.rmtree(user.personal)
    for name in "bcd":
        user.skill(name)
    wait_for(lambda: watches(daemon) == 4)


def test_running_out_of_watches_is_reported_and_harms_no_answer(user, status, serve_confined):
    for number in range(20):
        user.skill(f"s{number}")
    daemon = serve_confined("echo 40 > /proc/sys/user/max_inotify_watches")
    (unwatched,) = wait_for(lambda: status()["watching"]["unwatched"])
    assert (unwatched["path"], "max_user_watches" in unwatched["fix"]) == (str(user.personal), True)
    assert watches(daemon) <= 40 // 4
    assert "degraded" in user.run("status").stdout
    user.skill("new")
    assert "new" in names(user)


def test_running_out_of_watches_later_is_reported_too(user, status, serve_confined):
    user.skill("a")
    serve_confined("echo 40 > /proc/sys/user/max_inotify_watches")
    wait_for(lambda: status()["watching"]["roots"])
    for number in range(20):
        user.skill(f"s{number}")
    wait_for(lambda: status()["watching"]["state"] == "degraded")
    assert len(names(user)) == 21


def test_the_daemon_runs_with_no_inotify_at_all(user, status, serve_confined):
    user.skill("a")
    serve_confined("echo 0 > /proc/sys/user/max_inotify_instances")
    assert "max_user_instances" in wait_for(lambda: status()["watching"]["unwatched"])[0]["fix"]
    events = changes({})
    next(events)
    user.skill("b")
    assert next(events)["added"] == ["b"]


def test_an_overflow_of_events_loses_no_change(user, status):
    user.skill("a")
    daemon = user.serve()
    wait_for(lambda: status()["watching"]["roots"])
    events = changes({})
    next(events)
    daemon.send_signal(signal.SIGSTOP)
    os.waitpid(daemon.pid, os.WUNTRACED)  # until every thread has stopped, events are still being read
    try:
        # The kernel merges repeats, so two files take turns.
        with open(user.personal / "x.log", "wb") as one, open(user.personal / "y.log", "wb") as other:
            for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2 + 10):
                os.utime(one.fileno())
                os.utime(other.fileno())
        user.skill("unseen")
    finally:
        daemon.send_signal(signal.SIGCONT)
    assert next(events)["added"] == ["unseen"]
    wait_for(lambda: status()["watching"]["overflows"])


def test_a_full_disk_leaves_answers_right(user, serve_confined):
    user.skill("tls", "Rotate TLS keys.")
    fill = 'mkdir -p "$d"; mount -t tmpfs -o size=16k,nr_inodes=4 none "$d"; cat /dev/zero > "$d/full" || true'
    daemon = serve_confined(f"for d in ~/.cache ~/.local; do {fill}; done")
    write_skill(user.personal, "logs", "Tidy logs.")
    assert names(user) == ["logs", "tls"]
    assert user.http("/v1/search", query="rotate keys")[1]["results"][0]["name"] == "tls"
    assert daemon.poll() is None


def test_a_broken_config_edit_keeps_the_last_good_one_and_is_logged_once(user, status):
    user.configure("budget: 5000")
    user.serve()
    write(user.folder / "draft", "budgte: 10").rename(user.config_file)
    assert user.http("/v1/prompt")[1]["budget"] == 5000
    assert "Did you mean 'budget'" in status()["config"]["error"]
    wait_for(lambda: "last good config" in user.log.read_text())
    user.configure("budget: 6000")
    assert (user.http("/v1/prompt")[1]["budget"], status()["config"]["error"]) == (6000, None)
    assert user.log.read_text().count("last good config") == 1


def test_a_root_that_stalls_while_watchdog_walks_it_holds_up_no_reload(tmp_path, monkeypatch):
    monkeypatch.setattr("openskilld.daemon.watching._start_barrier", lambda on_change: None)
    answers, woken = threading.Event(), threading.Event()
    monkeypatch.setattr("watchdog.observers.api.EventEmitter.start", lambda emitter: answers.wait(60))
    follower, trees = Follower(woken.set), [Tree(Root(str(tmp_path / name)), woken.set) for name in "ab"]
    for tree in trees:
        os.mkdir(tree.root.path)
        follower.follow({tree: 0}, [], woken.set)
    assert not woken.is_set()
    answers.set()
    assert woken.wait(60)
