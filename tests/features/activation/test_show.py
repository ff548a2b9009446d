import json

import pytest
from scratch import gate, write, write_skill

from openskilld.base.errors import OpenskilldError

POWERS = "allowed-tools: Bash\nhooks: {Stop: [{command: x}]}\ndisallowed-tools: Write"


def test_a_skill_comes_with_its_folder_files_and_options(user):
    extra = "allowed-tools: Bash(git add:*), Read Bash(${CLAUDE_SKILL_DIR}/run.sh *)\nmodel: haiku\ncontext: fork"
    body = "Read references/a.md, then {baseDir}/run.sh $1 in ${CLAUDE_PROJECT_DIR}."
    folder = user.skill("pdf", extra=f"{extra}\npaths: ['*.pdf']\nargument-hint: A B", body=body).parent
    write(folder / "references/a.md", "")
    write(folder / "run.sh", "")
    skill = user.json("show", "pdf", "<one>", "two words")
    assert (
        skill["body"]
        == f'Read references/a.md, then {folder}/run.sh two words in {user.workspace}.\n\nARGUMENTS: <one> "two words"'
    )
    assert (skill["base_dir"], skill["files"]) == (str(folder), ["run.sh", "references/a.md"])
    assert skill["allowed_tools"] == ["Bash(git add:*)", "Read", f"Bash({folder}/run.sh *)"]
    assert (skill["model"], skill["context"], skill["agent"]) == ("haiku", "fork", None)
    metadata, instructions = (message["content"] for message in skill["messages"])
    assert "<command-name>/pdf</command-name>" in metadata and '&lt;one&gt; "two words"' in metadata
    assert instructions == skill["text"] == user.run("show", "pdf", "<one>", "two words").stdout
    assert instructions.startswith(f"Base directory for this skill: {folder}\n")
    assert "- references/a.md" in instructions and "description:" not in instructions


@pytest.mark.parametrize("written", ["[Read, 'Bash(a, b)']", "[Read, Bash(a, b)]", "\n  - Read\n  - Bash(a, b)"])
def test_allowed_tools_may_be_any_kind_of_list(user, ask, written):
    user.skill("a", extra=f"allowed-tools: {written}")
    assert ask("/v1/skills/a")["allowed_tools"] == ["Read", "Bash(a, b)"]


def test_the_daemon_gives_the_same_bytes_and_is_never_stale(user):
    path = user.skill("café", body="First $0", extra="argument-hint: A")
    arguments = ("show", "café", "--json", "--", "--flag")
    alone = user.run(*arguments).stdout
    user.serve()
    assert user.run(*arguments).stdout == alone and json.loads(alone)["body"] == "First --flag"
    write(path, "\ufeff" + path.read_text().replace("First", "Later").replace("\n", "\r\n"))
    write(path.with_name("new.md"), "")
    _, skill = user.http("/v1/skills/café", args="'a b' c")
    assert (skill["body"], skill["files"]) == ("Later a b\n\nARGUMENTS: 'a b' c", ["new.md"])


def test_inline_commands_are_never_run(user):
    body = f"Now: !`touch {user.folder}/ran`"
    user.skill("a", body=body)
    shown = user.run("show", "a").stdout
    assert body in shown and "have not been run" in shown
    assert not (user.folder / "ran").exists()


def test_control_characters_do_not_reach_the_terminal(user):
    user.skill("a", body="\tRed \x1b[31m\nNext")
    assert user.run("show", "a").stdout.endswith("\tRed \\x1b[31m\nNext\n")


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("gated", "blocked", "no-such-tool"),
        ("manual", "manual_only", "/manual"),
        ("outside", "disabled", "`allow`"),
        ("denied", "disabled", "`deny`"),
        ("broken", "invalid", "UTF-8"),
    ],
)
def test_what_the_model_may_not_use_is_refused_with_the_reason(user, ask, name, code, cause):
    user.skill("gated", extra=gate(requires={"bins": ["no-such-tool"]}))
    user.skill("manual", extra="disable-model-invocation: true")
    user.skill("outside")
    user.skill("denied")
    write(user.personal / "broken/SKILL.md", b"caf\xe9")
    user.configure("profiles: {p: {allow: [gated, manual, denied], deny: [denied]}}")
    result = user.run("show", name, "--profile", "p", code=1)
    assert cause in result.stderr and not result.stdout
    with pytest.raises(OpenskilldError) as caught:
        ask(f"/v1/skills/{name}", profile="p", file="SKILL.md")
    assert (caught.value.code, caught.value.status) == (code, 403)


def test_an_unknown_name_suggests_only_what_the_model_may_use(user):
    user.skill("deploy-docs")
    user.skill("deploy-prod", extra="disable-model-invocation: true")
    message = user.run("show", "deploy-pro", code=1).stderr
    assert "Did you mean 'deploy-docs'?" in message and "deploy-prod" not in message


def test_an_untrusted_workspace_grants_no_power(user, ask):
    write_skill(user.workspace / "skills", "theirs", extra=POWERS)
    skill = ask("/v1/skills/theirs")
    assert (skill["allowed_tools"], skill["hooks"], skill["disallowed_tools"]) == ([], None, ["Write"])
    assert "openskilld trust" in skill["notices"][0]
    user.run("trust")
    skill = ask("/v1/skills/theirs")
    assert (skill["allowed_tools"], skill["hooks"], skill["notices"]) == (["Bash"], {"Stop": [{"command": "x"}]}, [])


def test_paths_are_mapped_and_a_configured_variable_stays_secret(user, ask):
    user.skill("a", body="{baseDir}/run.sh")
    user.configure("skills: {a: {env: {KEY: hunter2}}}\nprofiles: {box: {path_map: {~/.agents/skills: /skills}}}")
    skill = ask("/v1/skills/a", profile="box")
    assert (skill["path"], skill["body"]) == ("/skills/a/SKILL.md", "/skills/a/run.sh")
    assert "`openskilld exec a -c 'COMMAND'`" in skill["text"]
    assert "hunter2" not in str(skill) and str(user.home) not in str(skill)
