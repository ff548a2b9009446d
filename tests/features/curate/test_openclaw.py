import json

import pytest
import yaml
from scratch import gate, write, write_skill

CONFIG = """\ufeff// Written by hand.
{
  gateway: {auth: {token: 'not-ours'}},
  skills: {
    load: {extraDirs: ['~/extra', '~/absent'],},
    entries: {
      noisy: {enabled: false},
      key: {apiKey: 'hunter2', env: {REGION: "eu", PORT: 80}, config: {a: 1}},
      later: {apiKey: 'hunter3'},
    },
  },
  agents: {$include: './agents.json5'},
}
"""


@pytest.fixture
def state(user):
    state = user.home / ".openclaw"
    write(state / "openclaw.json", CONFIG)
    write(state / "agents.json5", "{defaults: {skills: ['keyed', 'both']}, entries: {main: {}, quiet: {skills: []}}}")
    for name in ("noisy", "both"):
        write_skill(state / "skills", name)
    write_skill(user.home / "extra", "keyed", extra=gate(skillKey="key", primaryEnv="KEY", requires={"env": ["KEY"]}))
    write_skill(state / "workspace/skills", "both", "From the workspace.")
    return state


def variables(user, name, words, **options):
    return user.run("exec", name, "--", "sh", "-c", f"echo {words}", **options).stdout.strip()


def test_import_shows_then_takes_and_can_be_undone(user, undo, state, skills):
    user.configure("# mine\nsources:\n  extra:\n  - ~/.agents  # old\n")
    before = user.config_file.read_text()
    assert "import openclaw" in user.run("doctor").stdout
    assert "import openclaw" in user.run().stdout
    shown = user.run("import", "openclaw", code=1).stdout
    assert all(
        part in shown for part in ("noisy", "apiKey for key", "~/extra", "absent is not a folder", "openclaw-quiet")
    )
    assert user.config_file.read_text() == before

    output = user.run("import", "openclaw", "--yes").stdout
    assert "hunter" not in output + user.config_file.read_text()
    assert (state / "openclaw.json").read_text() == CONFIG
    assert {name: row["state"] for name, row in skills().items()} == {
        "both": "ready",
        "keyed": "ready",
        "noisy": "disabled",
    }
    assert skills()["both"]["description"] == "From the workspace."
    assert variables(user, "keyed", "$KEY $REGION $PORT") == "hunter2 eu 80"
    user.skill("later", extra=gate(primaryEnv="LATER"))
    assert variables(user, "later", "$LATER") == "hunter3"
    assert sorted(user.json("prompt", "--profile", "openclaw")["full"]) == ["both", "keyed"]
    assert user.json("prompt", "--profile", "openclaw-quiet")["full"] == []
    assert "nothing new" in user.run("import", "openclaw").stdout

    undo(output)
    assert (user.config_file.read_text(), user.json("secret", "list")["secrets"]) == (before, [])
    assert "import openclaw" not in user.run("doctor").stdout


def test_references_are_followed_but_no_resolver_is_run(user):
    state = user.home / "elsewhere"
    references = {
        "shell": "${FROM_SHELL}",
        "dotenv": {"source": "env", "id": "FROM_FILE"},
        "file": {"source": "file", "provider": "f", "id": "/a~1b/key"},
        "escaped": "$${X}-${FROM_FILE}",
        "vault": {"source": "exec", "provider": "v", "id": "x"},
        "unset": "$UNSET",
    }
    providers = {"f": {"source": "file", "path": "~/keys.json"}, "v": {"source": "exec", "command": "/bin/false"}}
    entries = {name: {"apiKey": reference} for name, reference in references.items()}
    write(state / "openclaw.json", json.dumps({"skills": {"entries": entries}, "secrets": {"providers": providers}}))
    write(state / ".env", 'export FROM_FILE="two"\n')
    write(user.home / "keys.json", '{"a/b": {"key": "three"}}')
    for name in references:
        user.skill(name, extra=gate(primaryEnv="KEY"))
    output = user.run(
        "import", "openclaw", "--yes", env={"OPENCLAW_STATE_DIR": "~/elsewhere", "FROM_SHELL": "old"}
    ).stdout
    assert all(f"openskilld secret set {name} KEY" in output for name in ("vault", "unset"))
    found = [variables(user, name, '"$KEY"', env={"FROM_SHELL": "one"}) for name in references]
    assert found == ["one", "two", "three", "${X}-two", "", ""]


def test_the_bundled_skills_that_are_allowed_come_along(user, skills):
    package = user.folder / "lib/openclaw"
    for name in ("kept", "dropped"):
        write_skill(package / "skills", name)
    (user.bin / "openclaw").symlink_to(write(package / "openclaw.mjs", "", 0o755))
    write(user.home / ".openclaw/openclaw.json", "{skills: {allowBundled: ['kept']}}")
    user.run("import", "openclaw", "--yes")
    assert list(skills()) == ["kept"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{skills: {entries: {a: {apiKey: 'hunter2' env: 1}}}}", "not JSON5 (line 1"),
        ("{skills: {entries: {a: {enabled: 'hunter2'}}}}", "enabled"),
        ("{$include: 'openclaw.json'}", "10 levels"),
        ("[" * 5000, "nested"),
    ],
    ids=range(4),
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(user, text, cause):
    path = write(user.home / ".openclaw/openclaw.json", text)
    message = user.run("import", "openclaw", "--yes", code=1).stderr
    assert (str(path) in message, cause in message, "hunter2" in message) == (True, True, False)


@pytest.mark.parametrize(
    "sources", ["", "sources: {extra: ~/a}\n", "sources: {extra: [~/a]}\n", "sources:\n  extra:\n  - ~/a # old\n"]
)
def test_undoing_an_import_keeps_what_was_changed_since(user, undo, state, sources):
    user.configure(f"# mine\n{sources}")
    user.skill("own")
    output = user.run("import", "openclaw", "--yes").stdout
    user.run("pin", "noisy", "own")
    user.run("secret", "set", "keyed", "KEY", input="another")
    user.run("profile", "openclaw-quiet")
    user.config_file.write_text(user.config_file.read_text() + "budget: 9000 # later\n")

    undo(output)
    config = yaml.safe_load(user.config_file.read_text())
    assert config["skills"] == {"noisy": {"pin": True}, "own": {"pin": True}}
    assert config["profiles"] == {"openclaw-quiet": {"allow": []}}
    assert list(config["projects"].values()) == [{"profile": "openclaw-quiet"}]
    assert config.get("sources") == ({"extra": ["~/a"]} if sources else None)
    assert "budget: 9000 # later" in user.config_file.read_text()
    assert [row["variable"] for row in user.json("secret", "list")["secrets"]] == ["KEY"]
    assert "no import to undo" in user.run("import", "openclaw", "--undo").stdout


def test_undoing_an_import_keeps_a_key_that_was_set_again_and_an_earlier_import(user):
    file = user.home / ".openclaw/openclaw.json"
    for name in "ab":
        user.skill(name)
    write(file, "{skills: {entries: {a: {enabled: false}}}}")
    user.run("import", "openclaw", "--yes")
    write(file, "{skills: {entries: {a: {enabled: false}, b: {env: {X: 'old', Y: 'old'}}}}}")
    user.run("import", "openclaw", "--yes")
    user.run("secret", "set", "b", "X", input="new")
    assert "X for b" in user.run("import", "openclaw", "--undo").stdout
    assert variables(user, "b", "$X$Y") == "new"
    assert user.json("why", "a")["state"] == "disabled"
