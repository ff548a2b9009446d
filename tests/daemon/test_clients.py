"""Clients that stall, send too much or send nonsense."""

import json
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hypothesis import given, settings, strategies as st
from scratch import wait_for, write, write_skill

from openskilld.daemon.connections import MAX_CONNECTIONS

POST = b"POST /v1/prompt HTTP/1.1\r\nHost: x\r\nAccept: application/json\r\n"


def megabytes(daemon):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{daemon.pid}/status").read_text())[1]) / 1024


def test_stalled_clients_make_way_and_are_told_the_limit(user, connect, status):
    user.skill("a")
    user.serve()
    stalls = (b"", b"GET /v1/pro", POST + b"Content-Length: 50\r\n\r\n{")
    stalled = [connect(stalls[number % 3]) for number in range(MAX_CONNECTIONS + 100)]
    assert user.http("/v1/prompt")[1]["full"] == ["a"]
    assert status()["connections"]["open"] <= MAX_CONNECTIONS
    assert stalled[0].error() == (503, "The limit of 512 connections is reached. Close some and try again.")
    assert "error" not in user.log.read_text()


def test_half_sent_bodies_and_unread_replies_hold_little_memory(user, connect, status):
    for number in range(200):
        user.skill(f"s{number}", "Long text. " * 400)
    daemon = user.serve()
    assert len(json.dumps(user.http("/v1/skills")[1])) > 800_000
    before = megabytes(daemon)
    senders = [connect(POST + b"Content-Length: 1000000\r\n\r\n" + b" " * 900_000) for _ in range(200)]
    readers = [connect(b"GET /v1/skills HTTP/1.1\r\nHost: x\r\n\r\n") for _ in range(200)]
    for reader in readers:
        reader.recv(1, socket.MSG_PEEK)
    assert megabytes(daemon) - before < 120  # held whole, they would take 350
    assert "limit of 32 MB" in senders[0].error()[1]
    assert len(readers[0].reply()[1]["skills"]) == 200


def test_requests_over_a_limit_are_refused_by_name(user, connect):
    user.serve()
    too_large = (413, "The request is larger than the limit of 1 MB.")
    assert connect(POST + b"Content-Length: 9000000000\r\n\r\n").error() == too_large
    chunks = (b"10000\r\n" + b" " * 0x10000 + b"\r\n") * 17
    assert connect(POST + b"Transfer-Encoding: chunked\r\n\r\n" + chunks).error() == too_large
    assert "limit of 64 KB" in connect(b"GET /v1/prompt?query=" + b"a" * 70_000 + b" HTTP/1.1\r\n\r\n").error()[1]
    at_limit = connect(POST + b"Expect: 100-continue\r\nContent-Length: 1048576\r\n\r\n")
    assert at_limit.recv(100).startswith(b"HTTP/1.1 100 ")
    at_limit.sendall(b"{}".ljust(1048576))
    assert at_limit.reply()[0] == 200


def test_nothing_that_a_request_holds_is_logged(user, connect):
    plugin = (
        "from types import SimpleNamespace as N\nfrom openskilld.plugin import hookimpl\n"
        "@hookimpl\ndef register_formats():\n    return [N(name='hunter2')]\n"
    )
    write(user.config_file.parent / "plugins/broken.py", plugin)
    user.skill("a")
    daemon = user.serve()
    for line in (
        b"GET /v1/prompt?query=my password is hunter2 HTTP/1.1",
        b"GET /v1/prompt?query=hunter2" + b"x" * 70_000 + b" HTTP/1.1",
        b"GET /v1/prompt?query=hunter2 HTTP/9.9",
        b"GET /v1/prompt?format=hunter2 HTTP/1.1",
        b"GET //[hunter2/ HTTP/1.1",
        b"GET http://[hunter2/ HTTP/1.1",
        b"GET http://x:hunter2/ HTTP/1.1",
        b"hunter2",
        POST + b"Transfer-Encoding: chunked\r\n\r\nhunter2",
    ):
        connect(line + b"\r\nHost: x\r\n\r\n").recv(100)
    daemon.terminate()
    assert daemon.wait(30) == 0
    assert "hunter2" not in user.log.read_text()


def test_a_client_that_shuts_its_side_gets_its_reply_and_one_that_hangs_up_is_forgotten(user, connect, status):
    user.skill("a")
    user.serve()
    connect(POST + b"Content-Length: 50\r\n\r\n{").close()
    client = connect(POST + b"\r\n")
    client.shutdown(socket.SHUT_WR)
    assert (client.reply()[1]["full"], client.recv(1)) == (["a"], b"")
    wait_for(lambda: status()["connections"]["open"] == 1, seconds=20)


def test_the_ways_in_which_clients_speak_http_get_the_same_answer(user, connect):
    user.skill("café")
    user.serve()
    body, why = '{"name": "café"}'.encode(), b"POST /v1/why HTTP/1.1\r\nHost: x\r\n"
    sized, chunked = b"Content-Length: %d\r\n\r\n%b" % (len(body), body), b"%x\r\n%b\r\n0\r\n" % (len(body), body)
    for request in (
        why + sized,
        why + b"Transfer-Encoding: chunked\r\n\r\n" + chunked + b"Openskilld-Version: 0\r\n\r\n",
        why + b"Connection: Upgrade\r\nUpgrade: h2c\r\n" + sized,
        b"GET /v1/why?name=caf%C3%A9 HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n",
        b"GET http://localhost/v1/why/?name=caf%C3%A9#part HTTP/1.0\r\n\r\n",
    ):
        assert connect(request).reply()[1]["name"] == "café", request
        slow = connect(b"")
        for byte in request:
            slow.sendall(bytes([byte]))
        assert slow.reply()[1]["name"] == "café", request


def test_requests_sent_without_waiting_are_answered_in_turn(user, connect):
    user.skill("a")
    user.serve()
    lines = (b"HEAD /v1/prompt HTTP/1.1", b"GET /v1/promt HTTP/1.1", b"GET /v1/prompt HTTP/1.1\r\nConnection: close")
    received = connect(b"\r\n\r\n".join([*lines, b""])).makefile("rb").read()
    assert re.findall(rb"HTTP/1.1 (\d+)", received) == [b"200", b"404", b"200"]
    assert received.count(b"<available_skills>") == 1


def test_a_client_that_sends_all_before_it_reads_is_told_of_the_limit(user, connect):
    user.serve()
    for request, status in ((POST + b"Content-Length: 5000000\r\n\r\n", 413), (POST + b"Endless: ", 414)):
        (client := connect(request)).sendall(b"x" * 5_000_000)
        assert client.error()[0] == status


def test_no_target_makes_the_daemon_fail(user, connect):
    user.skill("a")
    user.serve()
    pieces = ["/", "?", "&", "=", "%", "%00", "%ff", "%2F", "..", "#", "[", "é", "skills", "prompt", "workspace", "a"]

    @settings(max_examples=150)
    @given(st.lists(st.sampled_from(pieces), max_size=8).map("".join))
    def check(target):
        with connect(f"GET /v1/{target} HTTP/1.1\r\nHost: x\r\nAccept: application/json\r\n\r\n".encode()) as client:
            assert client.reply()[0] in (200, 400, 404)

    check()


def held_up_by(user, name):
    """A gate that keeps any request for skill `name` waiting. Gives the files that say it waits and let it go."""
    waiting, go = user.folder / "waiting", user.folder / "go"
    plugin = f"""
import os, time
from openskilld.plugin import hookimpl
@hookimpl
def check_skill(skill):
    while skill.name == {name!r} and not os.path.exists({str(go)!r}):
        open({str(waiting)!r}, "w").close()
        time.sleep(0.01)
"""
    write(user.config_file.parent / "plugins/slow.py", plugin)
    write_skill(user.workspace / "skills", name)
    return waiting, go


def test_requests_queued_for_one_workspace_hold_up_no_other(user, status):
    waiting, go = held_up_by(user, "slow")
    write_skill(user.home / "other/skills", "quick")
    user.serve()
    with ThreadPoolExecutor(40) as pool:
        slow = [pool.submit(user.http, "/v1/prompt", workspace=user.workspace) for _ in range(40)]
        try:
            wait_for(lambda: waiting.exists() and status()["connections"]["open"] > 40)
            assert user.http("/v1/prompt", workspace=user.home / "other")[1]["full"] == ["quick"]
        finally:
            go.touch()
        assert [each.result()[1]["full"] for each in slow] == [["slow"]] * 40


def test_a_stop_finishes_the_replies_under_way(user, connect):
    waiting, go = held_up_by(user, "slow")
    daemon = user.serve()
    stalled = connect(POST + b"Content-Length: 50\r\n\r\n{")
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(user.http, "/v1/prompt", workspace=user.workspace)
        wait_for(waiting.exists)
        daemon.send_signal(signal.SIGTERM)
        wait_for(lambda: "Stopping" in user.log.read_text())
        go.touch()
        assert slow.result()[1]["full"] == ["slow"]
    assert stalled.error() == (503, "The daemon is stopping. Try again.")
    assert daemon.wait(30) == 0
    assert not Path(user.socket).exists()


def test_a_reply_kept_for_max_age_gives_way_to_any_change_that_was_seen(user):
    user.skill("a")
    user.serve()

    def names(**keys):
        return user.http("/v1/prompt", **keys)[1]["full"]

    assert [names(max_age=600) for _ in range(3)] == [["a"]] * 3
    user.skill("b")
    wait_for(lambda: names(max_age=600) == ["a", "b"])
    user.configure("skills: {a: {enabled: false}}")
    assert (names(), names(max_age=600)) == (["b"], ["b"])


def test_a_large_reply_reaches_curl_whole(user):
    for number in range(100):
        user.skill(f"s{number}", "Long text. " * 400)
    user.serve()
    command = ["curl", "-sS", "--unix-socket", user.socket, *["http://localhost/v1/skills"] * 2]
    first, second = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    assert json.loads(first) == json.loads(second) == user.http("/v1/skills")[1]
