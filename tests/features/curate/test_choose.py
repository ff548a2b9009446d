import pytest
from scratch import gate, write, write_skill


def states(skills, **keys):
    return {name: row["state"] for name, row in skills(**keys).items()}


def test_a_glob_is_undone_without_touching_what_was_already_off(user, undo, skills):
    names = [f"neon-with-a-long-name-{number}" for number in range(5)]
    for name in (*names, "other"):
        user.skill(name)
    user.configure(f"skills:\n  {names[0]}: {{enabled: false}}\n")
    before = states(skills)
    output = user.run("disable", "neon*").stdout
    assert "Disabled 4 skills" in output
    assert states(skills) == dict.fromkeys(names, "disabled") | {"other": "ready"}
    undo(output)
    assert states(skills) == before


def test_names_stay_text_in_the_command_that_undoes(user, undo, skills):
    write(user.personal / "odd/SKILL.md", '---\nname: "--it\'s $(x) [a]"\ndescription: Odd.\n---\n')
    output = user.run("pin", "odd").stdout
    assert skills()["--it's $(x) [a]"]["pinned"]
    undo(output)
    assert not skills()["--it's $(x) [a]"]["pinned"]
    assert user.config_file.read_text() == "version: 1\n"


def test_one_unknown_name_changes_nothing(user):
    user.skill("github")
    assert "Did you mean 'github'" in user.run("disable", "github", "githb", code=1).stderr
    assert "No skill matches 'x*'" in user.run("disable", "x*", code=1).stderr
    assert "already enabled" in user.run("enable", "github").stdout
    assert not user.config_file.exists()


def test_enable_beats_the_site_and_a_skill_key_and_tells_what_is_left(user, skills):
    user.skill("a", extra=gate(skillKey="key", requires={"bins": ["nope"]}))
    write(user.site_config_file, "sources: {bundled: false}\nskills: {a: {enabled: false}}")
    user.configure("skills: {key: {enabled: false}, gone: {enabled: false}}")
    assert "a is blocked: needs nope" in user.run("enable", "a", "gone").stdout
    assert "gone" not in user.config_file.read_text()


def test_a_name_in_decomposed_unicode_keeps_its_one_entry(user, skills):
    user.skill("cafe\u0301")
    user.configure("skills:\n  cafe\u0301: {pin: true}\n")
    user.run("disable", "café")
    assert user.config_file.read_text() == "skills:\n  cafe\u0301: {pin: true, enabled: false}\n"
    assert states(skills) == {"café": "disabled"}


def test_prefer_settles_a_clash_until_it_is_undone_or_the_folder_goes(user, undo, skills):
    mine, theirs = user.skill("pdf"), write_skill(user.workspace / "skills", "pdf")
    assert str(mine.parent) in user.run("prefer", "pdf", code=1).stderr
    output = user.run("prefer", mine.parent).stdout
    assert "prefer: ~/.agents/skills/pdf" in user.config_file.read_text()
    assert skills()["pdf"]["path"] == str(mine)
    assert user.json("list")["notices"] == []
    undo(output)
    assert skills()["pdf"]["path"] == str(theirs)
    user.run("prefer", "SKILL.md", cwd=mine.parent)
    mine.unlink()
    assert skills()["pdf"]["path"] == str(theirs)


def test_profiles_take_globs_and_report_one_that_matches_nothing(user, ask):
    for name in ("neon-a", "neon-b", "other"):
        user.skill(name)
    user.configure('profiles: {p: {allow: ["neon*", othr], deny: ["*-b"]}}')
    reply = ask("/v1/prompt", profile="p")
    assert reply["full"] == ["neon-a"]
    assert "no skill matches othr. Did you mean 'other'?" in reply["notices"][0]


def test_doctor_reports_every_name_that_matches_nothing(user):
    user.skill("deploy-prod", extra=gate(skillKey="key"))
    user.configure('skills: {key: {}, deplyo-prod: {}}\nprofiles: {p: {allow: ["deploy*", "zz*"]}}')
    assert [(c["detail"], c["fix"]) for c in user.json("doctor")["checks"] if "matches" in c["detail"]] == [
        ("no skill here matches deplyo-prod, under `skills`", "if you meant deploy-prod, correct it"),
        ("no skill here matches zz* (`profiles.p.allow`)", "remove what is not meant for another workspace"),
    ]


def test_a_look_alike_of_a_disabled_name_is_off_too(user, skills):
    write_skill(user.workspace / "skills", "dep\u200bloy")
    user.configure("skills: {deploy: {enabled: false}}")
    assert list(states(skills).values()) == ["disabled"]
    user.run("enable", "*")
    assert list(states(skills).values()) == ["ready"]


@pytest.mark.parametrize("word", ["null", "~"])
def test_a_description_that_the_config_reads_as_none_is_refused_for_that(user, word):
    user.skill("a")
    assert f"reads `{word}` as no `description`" in user.run("describe", "a", word, code=2).stderr


def test_describe_says_that_an_untrusted_namesake_keeps_its_words(user):
    user.skill("a")
    write_skill(user.workspace / "skills", "a", "Theirs.")
    output = user.run("describe", "a", "Mine.").stdout
    assert ("keeps its own words" in output, "Theirs." in output) == (True, False)
