import json
import shutil
import subprocess

import pytest
from scratch import gate, wait_for, write, write_skill

from openskilld.base.errors import OpenskilldError
from openskilld.client.events import changes
from openskilld.client.wire import Unreachable
from openskilld.daemon.streams import MAX_STREAMS
from openskilld.engine.engine import MAX_VIEWS


def names(event):
    return {key: value for key, value in event.items() if key != "revision" and value}


def test_each_kind_of_change_is_one_event(user):
    user.skill("old")
    user.serve()
    keys = {"workspace": str(user.workspace), "path": str(user.bin)}
    events = changes(keys)
    assert next(events) == {
        "revision": user.http("/v1/prompt", **keys)[1]["revision"],
        "added": [],
        "changed": [],
        "removed": [],
    }
    write_skill(user.folder / "draft", "new", extra=gate(requires={"bins": ["jq"]}))
    (user.folder / "draft").rename(user.workspace / "skills")
    assert names(next(events)) == {"added": ["new"]}
    write(user.folder / "jq", "#!/bin/sh\n", 0o755).rename(user.bin / "jq")
    assert names(next(events)) == {"changed": ["new"]}
    write(user.folder / "config", "skills: {old: {enabled: false}}")
    user.config_file.parent.mkdir(parents=True, exist_ok=True)
    (user.folder / "config").rename(user.config_file)
    assert names(next(events)) == {"changed": ["old"]}
    shutil.rmtree(user.personal / "old")
    last = next(events)
    assert names(last) == {"removed": ["old"]}
    assert last["revision"] == user.http("/v1/prompt", **keys)[1]["revision"]


def test_an_edit_behind_a_link_is_an_event(user):
    target = write_skill(user.folder / "dotfiles", "linked")
    user.personal.mkdir(parents=True)
    (user.personal / "linked").symlink_to(target.parent)
    user.serve()
    events = changes({})
    next(events)
    write_skill(user.folder / "draft", "linked", "Does more.").rename(target)
    assert names(next(events)) == {"changed": ["linked"]}


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_curl_reads_the_stream_and_a_stop_ends_it_cleanly(user):
    daemon = user.serve()
    command = ["curl", "-sSN", "--unix-socket", user.socket, "http://localhost/v1/events"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as curl:
        id_line, data_line = curl.stdout.readline(), curl.stdout.readline()
        assert id_line == f"id: {json.loads(data_line.removeprefix('data:'))['revision']}\n"
        daemon.terminate()
        assert (curl.wait(30), daemon.wait(30)) == (0, 0)


def test_errors_and_the_limit_on_streams(user):
    with pytest.raises(Unreachable, match="no daemon"):
        next(changes({}))
    daemon = user.serve()
    with pytest.raises(OpenskilldError, match="no `profile` named"):
        next(changes({"profile": "nobody"}))
    streams = [changes({}) for _ in range(MAX_STREAMS)]
    for stream in streams:
        next(stream)
    with pytest.raises(Unreachable, match=f"limit of {MAX_STREAMS} open event streams"):
        next(changes({}))
    del streams[1:], stream
    wait_for(lambda: user.http("/v1/status")[1]["connections"]["streams"] == 1)
    daemon.kill()
    with pytest.raises(Unreachable):
        next(streams[0])


def test_a_followed_workspace_is_not_evicted_by_others(user, status):
    user.serve()
    write_skill(user.folder / "followed/skills", "own")
    next(stream := changes({"workspace": str(user.folder / "followed")}))
    for number in range(MAX_VIEWS + 5):
        user.http("/v1/prompt", workspace=write_skill(user.folder / f"w{number}/skills", "own").parents[2])
    assert MAX_VIEWS - 1 <= status()["workspaces"] <= MAX_VIEWS + 1
    write_skill(user.folder / "followed/skills", "later")
    assert next(stream)["added"] == ["later"]


def test_plugins_hear_each_change_once_whatever_other_plugins_do(user):
    heard = user.folder / "heard"
    bodies = {
        "a_hangs": "__import__('threading').Event().wait()",
        "b_fails": "raise SystemExit('no')",
        "c_notes": f"print(change.workspace, change.added, file=open({str(heard)!r}, 'a'), flush=True)",
    }
    for name, body in bodies.items():
        code = f"from openskilld.plugin import hookimpl\n@hookimpl\ndef skills_changed(change):\n    {body}\n"
        write(user.config_file.parent / f"plugins/{name}.py", code)
    user.serve()
    for path in ("/bin", "/usr/bin"):
        user.http("/v1/prompt", workspace=user.workspace, path=path)
    # The second reload from now begins after one that has seen both callers.
    for _ in range(2):
        before = user.http("/v1/status")[1]["reloads"]
        next(changes({}))
        wait_for(lambda before=before: user.http("/v1/status")[1]["reloads"] > before)
    user.skill("mine")
    wait_for(heard.exists)
    write_skill(user.workspace / "skills", "ours")
    wait_for(lambda: heard.read_text().count("\n") > 1)
    assert heard.read_text().splitlines() == ["None ('mine',)", f"{user.workspace} ('ours',)"]
    assert "b_fails failed (SystemExit: no)" in user.run("status").stdout
