"""When a setting cannot be read, less is allowed and not more."""

import json
import signal
import stat
import sys

import pytest
from hypothesis import given, strategies as st
from scratch import wait_for, write, write_skill

from openskilld.base.text import without_credentials
from openskilld.engine.caller import Caller
from openskilld.settings.config import load_config

CONFIG = "budget: 9000\ninstall: {auto: false}\nskills: {risky: {enabled: false}}\n"


@pytest.fixture
def state(user, ask):
    user.skill("risky")
    user.configure(CONFIG)

    def state():
        reply = ask("/v1/skills")
        return reply["skills"][0]["state"], " ".join(reply["notices"])

    assert state() == ("disabled", "")
    return state


@pytest.mark.parametrize("content", [None, "", "\n", "\0" * 64, "\ufeff", "---\n", "null\n...\n", "[]"])
def test_a_lost_config_stays_in_use_until_a_reload(user, ask, state, content):
    user.config_file.unlink() if content is None else user.configure(content)
    assert state()[0] == "disabled" and f"last good config is in use. {user.config_file} is" in state()[1]
    user.config_file.unlink(missing_ok=True)
    ask.engine.settings.reload()
    assert state() == ("ready", "")


@pytest.mark.parametrize("content", ["{}", "# nothing for now\n", "budget: 9000\n"])
def test_a_config_that_was_cut_down_on_purpose_applies_at_once(user, state, content):
    user.configure(content)
    assert state() == ("ready", "")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether a file is open for writing")
def test_half_of_a_save_is_not_taken_for_the_config(user, state):
    with open(user.config_file, "w") as file:
        assert "being saved" in user.run("prompt", code=1).stderr
        print("budget: 9000", file=file, flush=True)
        assert state()[0] == "disabled" and "being saved" in state()[1]
    assert state() == ("ready", "")


def test_a_switch_without_a_value_is_off(user, ask, state):
    user.configure("budget: 9000")
    assert load_config(ask.engine.places).install.auto
    user.configure("install:\n  auto:\nskills:\n  risky:\n    enabled:\n")
    assert state()[0] == "disabled" and "`install.auto` has no" in state()[1] and "`skills.risky.enabled`" in state()[1]
    assert not load_config(ask.engine.places).install.auto
    user.configure("install: none")
    assert not load_config(ask.engine.places).install.auto and state() == ("ready", "")


def test_a_config_that_is_misnamed_or_a_dangling_link_is_told_of(user):
    write(user.config_file.with_suffix(".yml"), CONFIG)
    assert "config.yml is not read" in user.run("prompt").stderr
    user.config_file.symlink_to(user.home / "dotfiles/config.yaml")
    assert "leads nowhere" in user.run("prompt", code=1).stderr


@pytest.mark.parametrize("folders", ["/srv/app", ["/"], [""], ["."], {"/": True}, None])
def test_a_malformed_trust_record_trusts_nothing(user, ask, folders):
    write_skill(user.home / "download/skills", "s")
    write(user.home / ".local/share/openskilld/trust.json", json.dumps({"version": 1, "folders": folders}))
    reply = ask("/v1/skills", workspace=user.home / "download")
    assert not reply["skills"][0]["trusted"] and "trust.json" in reply["notices"][0]


@pytest.mark.parametrize(
    "entry",
    [
        "{api_key hunter2}",
        "{api_key=hunter2}",
        '{api_key"hunter2"}',
        "{apikey hunter2}",
        "{hunter2}",
        "{api_key: abc,hunter2}",
        "{api_key hunter2, api_key hunter2}",
        "{env: {TOKEN hunter2}}",
        "{env TOKEN hunter2}",
    ],
)
def test_a_mistyped_secret_is_not_repeated(user, ask, state, entry):
    user.configure(f"skills: {{a: {entry}}}")
    assert str(user.config_file) in state()[1] and "hunter" not in state()[1]


@given(
    st.sampled_from(["https://me:{}@h/a", "https://h/a?token={}", "https://h/a?v=1&X-Sig={}&os=x", "https://h/#t={}"]),
    st.text("abcXYZ019%_=-", min_size=1),
)
def test_no_token_in_a_url_is_shown(url, secret):
    shown = without_credentials(f"GET '{url.format(f'hunter{secret}')}' failed")
    assert "hunter" not in shown and shown.endswith("' failed") and without_credentials(shown) == shown


@pytest.mark.parametrize(
    ("content", "is_secret"),
    [
        ("skills: {a: {api_key: x}}", True),
        ("skills:\n  a:\n    env:\n      TOKEN: x\n", True),
        ("sources: {git: ['https://me:x@example.com/r']}", True),
        ("# api_key: yours\nskills: {a: {pin: true, env: {}}}\nsources: {git: ['ssh://git@example.com/r']}", False),
    ],
)
def test_doctor_wants_a_config_with_secrets_private(user, content, is_secret):
    def errors(*options):
        checks = user.json("doctor", *options, code=None)["checks"]
        return [each for each in checks if (each["check"], each["state"]) == ("config", "error")]

    write(user.config_file, content, 0o644)
    assert bool(errors()) == is_secret
    assert not errors("--fix") and stat.S_IMODE(user.config_file.stat().st_mode) == (0o600 if is_secret else 0o644)


def test_a_damaged_login_record_stops_unasked_installs(user, ask):
    assert ask.engine.catalog(Caller()).settings.config.install.auto
    write(user.home / ".local/share/openskilld/login.json", "")
    assert not ask.engine.catalog(Caller()).settings.config.install.auto
    assert "nothing is installed unasked" in " ".join(ask("/v1/prompt")["notices"])


def test_a_daemon_lets_go_of_a_deleted_config_when_it_is_reloaded(user, state):
    def served():
        return user.http("/v1/skills")[1]["skills"][0]["state"]

    daemon = user.serve("--no-install")
    user.config_file.unlink()
    assert served() == "disabled" and "is gone" in user.run("prompt").stderr
    daemon.send_signal(signal.SIGHUP)
    wait_for(lambda: served() == "ready")
