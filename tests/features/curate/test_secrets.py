import pytest
from scratch import gate, write_skill

NEEDS = gate(primaryEnv="TOKEN", requires={"env": ["TOKEN"]})


def seen(user, name="s", **options):
    return user.run("exec", name, "--", "sh", "-c", 'printf %s "$TOKEN"', **options).stdout


def test_a_stored_secret_meets_the_gate_and_reaches_only_exec(user):
    user.skill("s", extra=NEEDS)
    user.serve()
    assert "run `openskilld secret set s TOKEN`" in user.json("why", "s")["fix"]
    outputs = [user.run("secret", "set", "s", "TOKEN", input="hunter2 $x\r\n")]
    assert (user.json("why", "s")["state"], seen(user)) == ("ready", "hunter2 $x")
    assert (user.home / ".local/share/openskilld/secrets.json").stat().st_mode & 0o777 == 0o600
    assert not user.config_file.exists()
    outputs += [user.run(*words.split()) for words in ("secret list", "why s --json", "list --json", "prompt")]
    assert "hunter2" not in repr(outputs) + user.log.read_text()
    assert outputs[1].stdout == "s\tTOKEN\tstored\n"
    user.run("secret", "unset", "s", "TOKEN")
    assert user.json("why", "s")["state"] == "blocked"
    user.run("secret", "unset", "s", code=1)


def test_a_command_is_run_by_exec_alone_and_leaves_it_standard_input(user, skills):
    user.skill("s", extra=NEEDS)
    user.run("secret", "set", "s", "TOKEN", "--command", "cat; touch ran; echo from-vault")
    assert skills()["s"]["state"] == "ready"
    assert not (user.home / "ran").exists()
    assert user.run("exec", "s", "--", "sh", "-c", "echo $TOKEN; cat", input="data").stdout == "from-vault\ndata"
    assert (user.home / "ran").exists()


@pytest.mark.parametrize(("command", "cause"), [("echo half; exit 3", "status 3"), ("true", "printed nothing")])
def test_a_command_that_fails_stops_exec(user, command, cause):
    user.skill("s", extra=NEEDS)
    user.run("secret", "set", "s", "TOKEN", "--command", command)
    result = user.run("exec", "s", "--", "echo", "ran", code=1)
    assert (result.stdout, cause in result.stderr) == ("", True)


def test_a_stored_secret_beats_the_config_under_either_key(user):
    user.skill("s", extra=gate(skillKey="key", primaryEnv="TOKEN"))
    user.configure("skills: {key: {env: {TOKEN: written}}}")
    assert seen(user) == "written"
    user.run("secret", "set", "s", "TOKEN", input="stored")
    assert seen(user) == "stored"


def test_an_untrusted_namesake_gets_none(user, skills):
    user.skill("s", extra=NEEDS)
    user.run("secret", "set", "s", "TOKEN", input="hunter2")
    write_skill(user.workspace / "skills", "s", extra=NEEDS)
    assert skills()["s"]["state"] == "blocked"
    assert "hunter2" not in seen(user, code=None)


@pytest.mark.parametrize("words", [["TOKEN=hunter2"], ["TOKEN", "hunter2"], ["TOKEN"]])
def test_a_value_in_the_wrong_place_is_refused_without_being_shown(user, words):
    user.skill("s", extra=NEEDS)
    assert "hunter2" not in user.run("secret", "set", "s", *words, code=2).stderr
    assert user.json("secret", "list") == {"secrets": []}


def test_move_leaves_a_config_that_can_be_shared(user):
    user.skill("s", extra=NEEDS)
    user.configure(
        "# mine\nskills:\n  s:\n    api_key: hunter2  # from the site\n    pin: true\n  t: {env: {A: hunter3}}\n"
    )
    user.run("secret", "move")
    assert user.config_file.read_text() == "# mine\nskills:\n  s:\n    api_key: ''  # from the site\n    pin: true\n"
    assert seen(user) == "hunter2"
    assert user.run("secret", "list").stdout == "s\tapi_key\tstored\nt\tA\tstored\n"
