"""What watching costs, and that answers stay right when it fails."""

import os
import shutil
import signal
from pathlib import Path

from scratch import wait_for, write, write_skill

from openskilld.client.events import changes


def watches(daemon):
    count = 0
    for descriptor in Path(f"/proc/{daemon.pid}/fd").iterdir():
        if "inotify" in os.path.realpath(descriptor):
            count += Path(f"/proc/{daemon.pid}/fdinfo/{descriptor.name}").read_text().count("inotify wd:")
    return count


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
    assert status()["workspaces"] <= 64
    write_skill(user.folder / "w0/skills", "later")
    assert "later" in names(user, workspace=user.folder / "w0")


def test_a_root_that_grows_a_huge_dependency_folder_is_polled_instead(user, status):
    user.skill("a")
    daemon = user.serve()
    wait_for(lambda: watches(daemon) == 2)
    for number in range(1500):
        (user.personal / f"a/node_modules/p{number}").mkdir(parents=True)
    wait_for(lambda: status()["watching"]["state"] == "degraded")
    assert watches(daemon) == 0
    assert "move dependency folders out" in user.run("doctor").stdout
    events = changes({})
    next(events)
    user.skill("b")
    assert next(events)["added"] == ["b"]
    shutil.rmtree(user.personal / "a/node_modules")
    daemon.send_signal(signal.SIGHUP)
    wait_for(lambda: status()["watching"]["state"] == "ok")
    assert watches(daemon) == 3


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
    daemon = serve_confined("echo 5 > /proc/sys/user/max_inotify_watches")
    (unwatched,) = wait_for(lambda: status()["watching"]["unwatched"])
    assert (unwatched["path"], "max_user_watches" in unwatched["fix"]) == (str(user.personal), True)
    assert watches(daemon) == 0
    assert "degraded" in user.run("status").stdout
    user.skill("new")
    assert "new" in names(user)


def test_running_out_of_watches_later_is_reported_too(user, status, serve_confined):
    user.skill("a")
    serve_confined("echo 5 > /proc/sys/user/max_inotify_watches")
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
        with open(user.personal / "a/x.log", "wb", 0) as one, open(user.personal / "a/y.log", "wb", 0) as other:
            for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2 + 10):
                one.write(b".")
                other.write(b".")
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
