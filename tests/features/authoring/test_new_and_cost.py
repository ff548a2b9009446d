import pytest
import skills_ref
from scratch import gate


def test_a_new_skill_is_valid_and_listed(user, skills):
    file = user.personal / "release-notes/SKILL.md"
    assert user.run("new", "release-notes").stdout == f"{file}\n"
    assert skills_ref.validate(file.parent) == []
    assert "still the placeholder" in user.run("lint", file).stdout
    assert (skills()["release-notes"]["source"], skills()["release-notes"]["state"]) == ("personal", "ready")
    file.write_text("Mine now.")
    assert "exists already" in user.run("new", "release-notes", code=1).stderr
    assert file.read_text() == "Mine now."


def test_a_project_skill_goes_to_the_top_of_the_repository(user, skills):
    user.skill("off")
    (below := user.workspace / "src").mkdir()
    description = 'Post "it" to #ops: quickly. Use when a deploy ends.'
    assert "same name" in user.run("new", "off", "--project", "--description", description, cwd=below).stderr
    assert skills()["off"]["path"] == f"{user.workspace}/.agents/skills/off/SKILL.md"
    assert skills()["off"]["description"] == description
    user.run("lint", "--strict")


@pytest.mark.parametrize(("name", "fitting"), [("My Skill", "my-skill"), ("../up", "up"), ("", "release-notes")])
def test_a_bad_name_is_refused_with_one_that_fits(user, name, fitting):
    assert f"openskilld new {fitting}`" in user.run("new", name, code=2).stderr
    assert not user.personal.exists()


def test_costs_are_the_entries_in_the_block(user, ask):
    user.skill("long", "Long & winding. " * 30)
    user.skill("short")
    user.skill("blocked", extra=gate(os=["plan9"]))
    for budget in (30_000, 600):
        text = ask("/v1/prompt", budget=budget)["text"]
        entries = {line.split('"')[1]: len(line) for line in text.splitlines(True) if line.startswith("<skill ")}
        result = user.run("list", "--cost", "--budget", budget)
        rows = [line.split("\t")[:2] for line in result.stdout.splitlines()]
        assert rows == [[name, str(entries[name])] for name in ("long", "short")]
        assert f"takes {len(text):,} of {budget:,}" in result.stderr
