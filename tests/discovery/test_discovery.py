import os

import pytest
from scratch import write, write_skill

from openskilld.discovery import walk


def test_each_source_beats_those_below_it(user, ask):
    user.configure("sources: {extra: [~/first, ~/second], bundled: true}")
    inner = user.workspace / "app"
    lowest_first = [
        ("extra", user.folder / "share/openskilld/skills"),
        ("extra", user.home / "first"),
        ("extra", user.home / "second"),
        ("managed", user.home / ".openclaw/skills"),
        ("managed", user.home / ".local/share/openskilld/skills"),
        ("personal", user.home / ".claude/skills"),
        ("personal", user.personal),
        *(("project", user.workspace / agent / "skills") for agent in (".github", ".claude", ".agents")),
        ("project", inner / ".github/skills"),
        ("workspace", user.workspace / "skills"),
        ("workspace", inner / "skills"),
    ]
    inner.mkdir()
    for count, (source, root) in enumerate(lowest_first):
        path = write_skill(root, "same")
        story = ask("/v1/why", name="same", workspace=inner)
        assert (story["path"], story["source"], len(story["shadows"])) == (str(path), source, count)
    write_skill(user.home / "second", "writing-skills")
    assert ask("/v1/why", name="writing-skills")["source"] == "bundled"


def test_a_request_with_no_workspace_gets_user_level_skills_only(user, skills):
    user.skill("mine")
    write_skill(user.workspace / "skills", "theirs")
    assert set(skills(workspace=None)) == set(skills(sources="user")) == {"mine"}
    assert set(skills(sources="project")) == {"theirs"}


def test_the_search_for_a_repository_stops_before_home(user, skills):
    (user.home / ".git").mkdir()
    write_skill(user.home / "skills", "dotfiles")
    write_skill(user.home / "a/.agents/skills", "above")
    write_skill(user.home / "a/b/.agents/skills", "here")
    assert set(skills(workspace=user.home / "a/b")) == {"here"}


@pytest.mark.skipif(os.geteuid() != 0, reason="needs to give a folder to another user")
def test_the_search_for_a_repository_stops_at_another_users_folder(user, skills):
    write_skill(user.workspace / "skills", "planted")
    (user.workspace / "mine").mkdir()
    os.chown(user.workspace, 12345, 12345)
    assert not skills(workspace=user.workspace / "mine")


def test_a_root_reached_twice_counts_once_at_user_level(user, ask):
    user.skill("one")
    (user.home / ".claude").mkdir()
    (user.home / ".claude/skills").symlink_to(user.personal)
    (user.workspace / "skills").mkdir()
    (user.workspace / "skills/one").symlink_to(user.personal / "one")
    for workspace in (user.home, user.workspace):
        reply = ask("/v1/skills", workspace=workspace)
        assert [(row["name"], row["source"]) for row in reply["skills"]] == [("one", "personal")]
        assert not reply["notices"]


def test_category_folders_are_searched_but_not_skills_or_dependencies(user, ask):
    for name in ("db/pg/backup", "1/2/3/4/5/six", "1/2/3/4/5/6/seven", "a", "a/node_modules/p", "a/inner", "build"):
        user.skill(name)
    for name in (".hidden", "node_modules/q", "group/venv/r"):
        user.skill(name)
    reply = ask("/v1/skills")
    assert [row["name"] for row in reply["skills"]] == ["a", "backup", "build", "six"]
    assert "6 levels" in reply["notices"][0]


def test_a_skill_at_the_top_of_a_root_hides_none_below_it(user, skills):
    user.configure("sources: {extra: [~/lone]}")
    write_skill(user.home, "lone")
    write_skill(user.home / "lone", "example")
    write(user.personal / "SKILL.md", "---\nname: stray\ndescription: d\n---\n")
    user.skill("real")
    assert set(skills()) == {"lone", "example", "stray", "real"}


def test_the_file_name_may_be_in_any_case(user, skills):
    write(user.personal / "a/skill.md", "Lower.")
    write(user.personal / "b/Skill.md", "Mixed.")
    assert {name: row["description"] for name, row in skills().items()} == {"a": "Lower.", "b": "Mixed."}


def test_links_in_a_personal_root_load_and_a_dangling_one_is_explained(user, skills):
    elsewhere = user.folder / "elsewhere"
    for name in ("soft", "hard", "lost"):
        (user.personal / name).mkdir(parents=True)
    (user.personal / "folder").symlink_to(write_skill(elsewhere, "folder").parent)
    (user.personal / "soft/SKILL.md").symlink_to(write_skill(elsewhere, "soft"))
    (user.personal / "hard/SKILL.md").hardlink_to(write_skill(elsewhere, "hard"))
    (user.personal / "lost/SKILL.md").symlink_to(elsewhere / "nothing")
    (user.personal / "gone").symlink_to(elsewhere / "nothing")
    (user.personal / "group").mkdir()
    (user.personal / "group/cycle").symlink_to(user.personal)
    (user.personal / "up").symlink_to(user.home)
    found = skills()
    assert {name for name, row in found.items() if row["state"] == "ready"} == {"folder", "soft", "hard"}
    assert {name for name, row in found.items() if "dangling" in row["reason"]} == {"lost", "gone"}
    assert len(found) == 5


def test_a_bad_file_is_invalid_with_its_cause_and_the_rest_is_served(user, skills):
    user.skill("good")
    write(user.personal / "latin/SKILL.md", "---\nname: x\ndescription: café\n---\n".encode("latin-1"))
    write(user.personal / "huge/SKILL.md", "x" * (2**20 + 1))
    write(user.personal / "new\nline/SKILL.md", "Text.")
    for name in ("fifo", "device", "folder/SKILL.md"):
        (user.personal / name).mkdir(parents=True)
    os.mkfifo(user.personal / "fifo/SKILL.md")
    (user.personal / "device/SKILL.md").symlink_to("/dev/zero")
    found = skills()
    assert found.pop("good")["state"] == "ready"
    causes = {"latin": "line 3: the encoding", "huge": "1 MB", "new\nline": "control character"}
    assert len(found) == 6
    for name, row in found.items():
        assert row["state"] == "invalid"
        assert causes.get(name, "not a regular file") in row["reason"]
        assert row["path"] in row["reason"]


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads everything")
def test_an_unreadable_folder_is_explained_until_it_is_readable(user, skills):
    folder = user.skill("locked").parent
    folder.chmod(0)
    assert "Permission denied" in skills()["locked"]["reason"]
    folder.chmod(0o700)
    assert skills()["locked"]["state"] == "ready"


def test_a_walk_stops_at_its_limit_and_says_so(user, skills, monkeypatch):
    monkeypatch.setattr(walk, "MAX_FOLDERS", 5)
    user.skill("zz-shallow")
    for number in range(10):
        (user.personal / f"junk/{number}").mkdir(parents=True)
    found = skills()
    assert found["zz-shallow"]["state"] == "ready"
    assert "limit of 5 folders" in found["skills"]["reason"]


def test_the_name_is_the_identity_and_the_folder_an_alias(user, ask):
    write(user.personal / "folder/SKILL.md", "---\nname: real\ndescription: d\n---\n")
    assert ask("/v1/why", name="folder")["name"] == "real"


def test_a_copy_does_not_displace_the_folder_that_bears_the_name(user, skills):
    original = user.skill("pdf")
    write(user.personal / "pdf-old/SKILL.md", original.read_text())
    assert skills()["pdf"]["path"] == str(original)


def test_a_configured_folder_that_is_absent_is_reported_until_it_appears(user, ask):
    user.configure("sources: {extra: [~/team]}")
    assert f"{user.home}/team is not a folder" in ask("/v1/prompt")["notices"][0]
    write_skill(user.home / "team", "s")
    assert ask("/v1/prompt")["notices"] == []


def test_a_root_that_names_its_files_reads_no_others_and_says_when_one_is_missing(user, skills):
    for name in ("a/kept", "a/other"):
        write_skill(user.home / "listed", name)
    nameless = write(user.home / "listed/SKILL.md", "Has no name.")
    root = f"Root('{user.home}/listed', only=frozenset([('a/kept/SKILL.md', 'kept'), ('SKILL.md', 'notes')]))"
    plugin = f"from openskilld.plugin import Root, hookimpl\n@hookimpl\ndef skill_roots():\n    return [{root}]\n"
    write(user.config_file.parent / "plugins/listed.py", plugin)
    assert {name: row["state"] for name, row in skills().items()} == {"kept": "ready", "notes": "ready"}
    nameless.unlink()
    assert "missing from the copy" in skills()["notes"]["reason"]
