import json

import pytest
from scratch import gate, write, write_skill

TOOL = "command-dispatch: tool\ncommand-tool: tts"


def names(user, *arguments):
    return [command["name"] for command in user.json("commands", *arguments)["commands"]]


def test_commands_are_listed_with_their_hints(user):
    user.skill("fix", extra="argument-hint: [issue] [branch]")
    user.skill("ship", extra="disable-model-invocation: yes\narguments: place tag")
    user.skill("lore", extra="user-invocable: no")
    assert user.run("commands").stdout == "/fix\t[issue] [branch]\tDoes fix.\n/ship\t[place] [tag]\tDoes ship.\n"
    assert "`user-invocable` is false" in user.run("dispatch", "/lore", code=1).stderr
    assert "Follow these steps." in user.run("show", "lore").stdout


def test_a_manual_only_skill_runs_for_the_user(user):
    path = user.skill("ship", extra="disable-model-invocation: true\narguments: [place]", body="$place: $ARGUMENTS")
    write(path.with_name("steps.md"), "Steps")
    outcome = user.json("dispatch", ' /ship "the moon"\nnow ')
    assert (outcome["kind"], outcome["body"]) == ("skill", 'the moon: "the moon"\nnow')
    assert user.run("show", "ship", "--file", "steps.md", "--by-user").stdout == "Steps"


def test_dispatch_ignores_allow_but_not_deny_or_gates(user):
    user.skill("outside")
    user.skill("denied")
    user.skill("gated", extra=gate(requires={"env": ["NO_SUCH_KEY"]}))
    user.configure("profiles: {p: {allow: [], deny: [denied]}}")
    assert names(user, "--profile", "p") == ["outside"]
    assert user.json("dispatch", "/outside", "--profile", "p")["kind"] == "skill"
    assert "`deny`" in user.run("dispatch", "/denied", "--profile", "p", code=1).stderr
    assert "NO_SUCH_KEY" in user.run("dispatch", "/gated", "--profile", "p", code=1).stderr


def test_an_unknown_command_is_ordinary_text_with_a_note(user):
    user.skill("review")
    result = user.run("dispatch", "/reviw this")
    assert result.stdout == "/reviw this\n"
    assert "No command ran: there is no /reviw. Did you mean '/review'?" in result.stderr


@pytest.mark.parametrize("text", ["", "/", "please /review", "/ review"])
def test_other_text_passes_through(user, ask, text):
    user.skill("review")
    outcome = ask("/v1/dispatch", query=text)
    assert (outcome["kind"], outcome["text"], outcome["note"]) == ("text", text, None)


def test_tool_dispatch_gives_the_call_once_the_workspace_is_trusted(user):
    write_skill(user.workspace / "skills", "say", extra=TOOL)
    outcome = user.json("dispatch", "/say hi")
    assert outcome["kind"] == "skill" and "openskilld trust" in outcome["notices"][0]
    assert user.json("commands")["commands"][0]["tool"] is None
    user.run("trust")
    call = json.loads(user.run("dispatch", "/say 'hi there'").stdout)
    assert call == {"name": "tts", "input": {"command": "'hi there'", "commandName": "say", "skillName": "say"}}


def test_a_name_with_a_space_has_a_command(user, ask):
    write(user.personal / "x/SKILL.md", "---\nname: Code Review\ndescription: d\n---\nReview $ARGUMENTS")
    assert names(user) == ["Code-Review"]
    assert ask("/v1/dispatch", text="/Code-Review 12")["body"] == "Review 12"


def test_command_files_take_their_folders_tier_and_lose_to_a_skill(user, ask):
    user.run("trust")
    write(user.home / ".claude/commands/git/sync.md", "---\nname: ignored\n---\nSync $0")
    for place, text in ((user.home, "Mine"), (user.workspace, "Ours")):
        write(place / ".claude/commands/test.md", text)
    write(user.workspace / ".claude/commands/pdf.md", "The command")
    user.skill("pdf", body="The skill")
    ran = {name: ask("/v1/dispatch", text=f"/{name}") for name in names(user)}
    assert {name: (outcome["body"], outcome["source"]) for name, outcome in ran.items()} == {
        "git:sync": ("Sync $0", "personal"),
        "pdf": ("The skill", "personal"),
        "test": ("Ours", "project"),
    }


def test_added_folders_get_their_prefix_on_a_clash(user):
    for folder in ("api", "web"):
        write_skill(user.home / folder / ".claude/skills", "check", body=folder)
    write_skill(user.home / "web/.claude/skills", "style")
    added = ("--add-dir", user.home / "api", "--add-dir", user.home / "web")
    assert names(user, *added) == ["check", "style", "web:check"]
    skill = user.json("show", "web:check", *added)
    assert (skill["body"], skill["source"]) == ("web", "project")


def test_a_request_narrows_the_profile_and_chooses_sources(user, ask):
    user.skill("a")
    user.skill("b")
    write_skill(user.workspace / "skills", "c")
    user.configure("profiles: {p: {allow: [a, c]}}")
    assert ask("/v1/prompt", profile="p", allow=["a", "b"])["full"] == ["a"]
    assert ask("/v1/prompt", allow=[])["text"] == ""
    assert (names(user, "--sources", "user"), names(user, "--sources", "project")) == (["a", "b"], ["c"])
    for wrong in ("*", "x:*", " a", "a,,b", "Skill(a)", "a\x07"):
        assert "exact skill names" in user.run("commands", "--allow", wrong, code=2).stderr
