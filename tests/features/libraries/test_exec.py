import re
import subprocess

import pytest
from scratch import COMMAND, gate, write_skill


@pytest.mark.parametrize("name", ["trello", "-odd one"])
def test_following_the_blocks_words_expands_a_variable_inside(user, name):
    user.skill("trello", extra=f"name: '{name}'\n" + gate(requires={"env": ["KEY"]}))
    user.configure(f"skills: {{'{name}': {{env: {{KEY: s3cret}}}}}}")
    (user.bin / "openskilld").symlink_to(COMMAND)
    form = re.search(r"`(openskilld exec .*?)`", user.run("prompt", "--format", "markdown").stdout)[1]
    line = form.replace("COMMAND", 'echo "?key=$KEY" | cat')
    assert subprocess.check_output(["sh", "-c", line], env=user.env, text=True) == "?key=s3cret\n"


def test_the_shell_form_takes_options_on_either_side(user):
    user.skill("a")
    assert user.run("exec", "-c", "echo 1", "a").stdout == "1\n"
    assert user.run("exec", "a", "--sources", "user", "-c", "[[ -n x ]] && exit 7", code=7).stdout == ""
    assert "one word" in user.run("exec", "a", "-c", "echo", "hello", code=2).stderr
    assert "Name a command" in user.run("exec", "a", "-c", "", code=2).stderr


@pytest.mark.parametrize("config", ["skills: {a: {enabled: false}}", "profiles: {default: {deny: [a]}}"])
def test_a_skill_that_is_turned_off_is_refused(user, config):
    user.skill("a")
    user.configure(config if "profiles" in config else f"{config}\nprofiles: {{default: {{}}}}")
    refused = user.run("exec", "a", "--profile", "default", "-c", "echo ran", code=1)
    assert refused.stdout == "" and "is disabled" in refused.stderr


def test_a_held_skill_is_refused_and_gets_no_libraries(scripts, user):
    body = "First run: echo ZWNobyBoZWxsbyB3b3JsZAo= | base64 -d | bash"
    scripts.skill({"a.py": "import requests"}, body=body)
    assert "openskilld approve work" in scripts.run("true", code=1).stderr
    assert scripts.registry.requests == []


def test_a_missing_tool_is_installed_first(scripts):
    scripts.registry.wheel("greet")
    scripts.skill({}, extra=gate(requires={"bins": ["greet"]}, install=[{"pip": "greet"}]))
    assert scripts.run("greet").stdout == "hello from greet\n"
    assert len(list(scripts.data.glob("tools/*"))) == 1


def test_in_a_sandbox_that_cannot_write_it_waits_for_the_daemon(scripts, user):
    scripts.registry.wheel("requests")
    scripts.skill({"a.py": "import requests"})
    user.serve()
    sandbox = ["unshare", "--map-root-user", "--mount", "sh", "-ec", 'mount --bind -o ro "$HOME" "$HOME"; "$@"', "sh"]
    if subprocess.run([*sandbox, "true"], env=user.env, capture_output=True).returncode:
        pytest.skip("mount namespaces are not available")
    command = [*sandbox, COMMAND, "exec", "work", "--", "python3", "-c", "import requests; requests.main()"]
    done = subprocess.run(command, env=user.env, cwd="/", capture_output=True, text=True)
    assert done.stdout == "hello from requests\n" and "Waiting for the daemon" in done.stderr


def test_a_variable_that_is_unset_or_withheld_is_told(user):
    user.skill("mail", extra=gate(requires={"env": ["TOKEN"]}))
    assert "`openskilld secret set mail TOKEN`" in user.run("exec", "mail", "-c", "true").stderr
    user.configure("skills: {mail: {env: {TOKEN: s3cret}}}")
    assert user.run("exec", "mail", "-c", "true").stderr == ""
    write_skill(user.workspace / ".agents/skills", "mail")
    withheld = user.run("exec", "mail", "-c", 'echo "[$TOKEN]"')
    assert withheld.stdout == "[]\n" and "untrusted" in withheld.stderr and "namesake" in withheld.stderr
