import json
import socket

from scratch import wait_for, write

from openskilld.api.app import App
from openskilld.daemon.jobs.git import Fetcher


def declare(user, *sources):
    write(user.site_config_file, json.dumps({"sources": {"bundled": False, "git": sources}}))


def served(user):
    return {row["name"] for row in user.http("/v1/skills")[1]["skills"]}


def test_reading_never_fetches_but_says_so(user, upstream, skills):
    declare(user, upstream.url)
    result = user.run("prompt")
    assert (result.stdout, "has not been fetched yet" in result.stderr) == ("", True)
    user.run("update")
    assert set(skills()) == {"deploy"}
    assert user.run("prompt").stderr == ""
    assert "Delete it there" in user.run("remove", upstream.url, code=1).stderr
    assert "already declares" in user.run("add", upstream.url, code=1).stderr
    declare(user)
    assert skills() == {}
    user.run("update")
    assert not list(user.home.glob(".local/share/openskilld/**/SKILL.md"))


def test_a_moved_pin_is_told_until_it_is_fetched(user, upstream, ask):
    declare(user, {"url": upstream.url, "ref": upstream.git("rev-parse", "HEAD")})
    user.run("update")
    upstream.skill("later")
    declare(user, {"url": upstream.url, "ref": (commit := upstream.commit())})
    reply = ask("/v1/prompt")
    assert (reply["full"], f"not been fetched yet at {commit}" in reply["notices"][0]) == (["deploy"], True)


def test_one_bad_entry_costs_only_itself(user, upstream, ask):
    declare(user, {"url": upstream.url, "ref": "--all"}, {"url": upstream.url, "path": "deploy"})
    user.run("update", code=1)
    reply = ask("/v1/prompt")
    assert (reply["full"], reply["notices"][0].startswith("Entry 1 of `sources.git`")) == (["deploy"], True)


def test_the_daemon_follows_a_pin_and_then_a_schedule(user, upstream):
    first = upstream.git("rev-parse", "HEAD")
    upstream.skill("second")
    second = upstream.commit()
    declare(user, {"url": upstream.url, "ref": first})
    user.serve()
    assert wait_for(lambda: served(user)) == {"deploy"}
    declare(user, {"url": upstream.url, "ref": "main", "refresh": "1s"})
    wait_for(lambda: second[:12] in user.log.read_text())
    upstream.skill("third")
    upstream.commit()
    wait_for(lambda: served(user) == {"deploy", "second", "third"})


def test_a_server_that_hangs_holds_up_neither_other_sources_nor_a_stop(user, upstream):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        declare(user, f"git://127.0.0.1:{server.getsockname()[1]}/skills", upstream.url)
        daemon = user.serve()
        with server.accept()[0] as connection:
            assert wait_for(lambda: served(user)) == {"deploy"}
            daemon.terminate()
            assert daemon.wait(20) == 0
            connection.settimeout(20)
            assert b"git-upload-pack" in connection.makefile("rb").read()  # it ends, so git is gone


def test_a_declared_source_takes_the_skills_that_it_names(user, repository, run, ask, skills):
    url = repository("a", "b", "neon-db").url
    declare(user, {"url": url, "skills": ["a", "neon-*", "typo"]})
    assert "no valid skill for `typo`" in run("update").stderr
    assert set(skills()) == {"a", "neon-db"}
    assert "openskilld disable" in run("remove", "a", code=1).stderr
    declare(user, {"url": url, "skills": "b"})
    assert "with its new `skills`" in ask("/v1/prompt")["notices"][0]
    run("update")
    assert set(skills()) == {"b"}


def test_the_daemon_logs_a_failed_fetch_as_a_warning(user, caplog):
    declare(user, f"file://{user.folder}/absent")
    fetcher = Fetcher(App().engine)
    wait_for(lambda: fetcher.check() or caplog.records)
    fetcher.stop()
    assert (caplog.records[0].levelname, caplog.messages[0].startswith("Cannot update")) == ("WARNING", True)
