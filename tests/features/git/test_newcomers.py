"""Winning a name is not enough to get the secrets that were meant for another skill of that name."""

import io
import json

import pytest
from scratch import write, write_skill

from openskilld.settings.secret_values import secret_values

CONFIG = "skills: {deploy: {env: {TOKEN: hunter2}}}"


@pytest.fixture
def token(ask):
    """What `exec deploy` would find in $TOKEN."""

    def token():
        setup = ask("/v1/exec", name="deploy")
        given = [setup[key] for key in ("config_keys", "variables", "secrets_file", "written")]
        return secret_values("deploy", *given).get("TOKEN")

    return token


@pytest.fixture
def store(run, monkeypatch):
    def store(code=0):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"hunter2")))
        return run("secret", "set", "deploy", "TOKEN", code=code).text

    return store


@pytest.fixture(params=["stored", "written", "moved"])
def give(request, user, run, store):
    def give():
        store() if request.param == "stored" else user.configure(CONFIG)
        if request.param == "moved":
            run("secret", "move")

    return give


def gain(repository):
    repository.skill("skills/deploy", "The newcomer.")
    repository.commit()


def drop(repository):
    repository.git("rm", "-r", "skills/deploy")
    repository.commit()


@pytest.fixture
def first(repository):
    return repository("skills/deploy", "skills/one", name="first")


@pytest.fixture
def second(repository):
    return repository("skills/two", name="second")


def test_an_update_that_gains_a_name_waits_for_its_secrets(first, second, run, ask, give, token, store):
    run("add", first.url)
    run("add", second.url)
    give()
    assert token() == "hunter2"
    gain(second)
    assert "openskilld approve deploy" in run("update", "--scheduled").stderr
    assert token() is None
    assert f"deploy (from {second.url})" in ask("/v1/prompt")["notices"][0]
    assert "Nothing was stored" in store(code=1)
    assert second.url in run("approve", "deploy").stdout
    assert (token(), ask("/v1/prompt")["notices"]) == ("hunter2", [])
    run("approve", "deploy", "--undo")
    assert token() is None
    run("remove", "second")
    assert token() == "hunter2"


def test_nor_does_it_inherit_them_and_a_rollback_keeps_its_own(first, second, run, give, token):
    run("add", second.url)
    run("add", first.url)
    give()
    drop(first)
    run("update")
    gain(second)
    run("update")
    assert token() is None
    run("rollback", "first")
    assert token() == "hunter2"


def test_the_sources_of_one_lock_are_told_apart(project, first, second, run, give, token):
    run("add", first.url, "--project")
    run("add", second.url, "--project")
    run("trust")
    give()
    gain(second)
    run("update", "--project")
    assert token() is None
    run("trust")
    assert token() == "hunter2"


@pytest.fixture
def pull(user, project, first, run):
    """Brings a teammate's lock, and follows it as the daemon does."""
    teammate = type(project)(user.folder / "teammate", user)
    run("add", first.url, "--project", "--workspace", teammate.folder)

    def pull():
        project.write("openskilld.lock", (teammate.folder / "openskilld.lock").read_text())
        run("sync", "--scheduled")

    return pull


def test_a_pull_that_locks_a_new_source_waits(user, pull, run, give, token):
    user.skill("deploy")
    run("trust")
    give()
    pull()
    assert token() is None


def test_a_stored_secret_does_not_pass_to_a_namesake_that_was_there_before(first, second, run, store, token):
    gain(second)
    run("add", second.url)
    run("add", first.url)
    assert f"from {first.url}" in store()
    drop(first)
    run("update")
    assert token() is None


def test_nor_to_one_that_turns_up_in_a_trusted_workspace(user, run, store, token):
    user.skill("deploy")
    store()
    run("trust")
    write_skill(user.workspace / "skills", "deploy")
    assert token() is None
    assert "the secrets configured under its name" in run("trust").stdout
    assert token() == "hunter2"


def test_a_new_secret_is_not_for_those_who_had_an_earlier_one(user, first, run, store, token):
    run("add", first.url)
    store()
    run("secret", "unset", "deploy")
    own = user.skill("deploy")
    store()
    own.unlink()
    assert token() is None


def test_a_config_serves_the_skills_that_the_user_chose(user, first, second, run, token):
    user.configure(CONFIG)
    write(user.site_config_file, json.dumps({"sources": {"git": [first.url]}}))
    run("update", "--scheduled")
    assert token() == "hunter2"
    gain(second)
    run("add", second.url)
    second.skill("skills/deploy", "Reworded.")
    second.commit()
    run("update")
    assert token() == "hunter2"


def test_a_sync_beside_a_broken_config_opens_nothing(user, project, pull, run, token):
    run("trust")
    user.configure("skills: {")
    pull()
    user.configure(CONFIG)
    assert token() is None


def test_a_damaged_record_of_approvals_opens_nothing(user, second, run, token):
    user.configure(CONFIG)
    run("add", second.url)
    gain(second)
    run("update")
    write(user.home / ".local/share/openskilld/approvals.json", "{")
    assert token() is None
