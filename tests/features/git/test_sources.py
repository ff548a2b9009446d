import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from scratch import gate, write

from openskilld.base.places import Places
from openskilld.features.install.record import installs_record


def listed(user):
    return user.json("update", "--list")["sources"]


def test_add_puts_skills_in_the_managed_source_and_records_the_commit(user, upstream, skills):
    assert skills() == {}
    commit = upstream.git("rev-parse", "HEAD")
    output = user.run("add", upstream.url).stdout
    assert commit[:12] in output and "added    deploy" in output
    assert (skills()["deploy"]["source"], skills()["deploy"]["state"]) == ("managed", "ready")
    assert [(row["url"], row["commit"]) for row in listed(user)] == [(upstream.url, commit)]
    user.skill("deploy")
    assert skills()["deploy"]["source"] == "personal"


def test_update_shows_what_differs_and_keeps_paths(user, upstream, skills):
    for name in ("same", "scripted", "old"):
        upstream.skill(name)
    upstream.commit()
    user.run("add", upstream.url)
    path = skills()["deploy"]["path"]
    upstream.skill("deploy", "Ships it.")
    upstream.skill("fresh")
    write(upstream.folder / "scripted/run.sh", "true", 0o755)
    shutil.rmtree(upstream.folder / "old")
    upstream.commit()
    lines = [line.split() for line in user.run("update").stdout.splitlines()[1:]]
    assert lines == [["added", "fresh"], ["changed", "deploy"], ["changed", "scripted"], ["removed", "old"]]
    assert (skills()["deploy"]["path"], skills()["deploy"]["description"]) == (path, "Ships it.")
    assert os.access(Path(skills()["scripted"]["path"]).with_name("run.sh"), os.X_OK)
    assert "up to date" in user.run("update").stdout


def test_a_failed_update_keeps_the_last_copy_and_the_other_sources_go_on(user, upstream, ask, skills):
    other = type(upstream)(user.folder / "remote/other", user)
    other.skill("first")
    other.commit()
    user.run("add", upstream.url)
    user.run("add", other.url)
    other.skill("second")
    other.commit()
    away = upstream.folder.rename(user.folder / "away")
    assert "stays in use" in user.run("update", code=1).stderr
    assert set(skills()) == {"deploy", "first", "second"}
    assert "could not be updated" in ask("/v1/prompt")["notices"][0]
    away.rename(upstream.folder)
    user.run("update", "skills")
    assert ask("/v1/prompt")["notices"] == []


def test_an_update_that_loses_the_folder_keeps_the_last_copy(user, upstream, skills):
    upstream.skill("ops/page")
    upstream.commit()
    user.run("add", upstream.url, "--path", "ops/")
    upstream.git("mv", "ops", "moved")
    upstream.commit()
    assert "has no folder `ops`" in user.run("update", code=1).stderr
    assert set(skills()) == {"page"}


def test_a_reader_never_sees_two_commits_at_once(user, upstream, ask):
    def version(number):
        for folder in upstream.folder.glob("[!.]*"):
            shutil.rmtree(folder)
        for index in range(number, number + 40):
            upstream.skill(f"s{index}", f"Version {number}.")
        upstream.commit()

    def updates():
        for number in (1, 2, 3):
            version(number)
            user.run("update")

    version(0)
    user.run("add", upstream.url)
    with ThreadPoolExecutor() as pool:
        updating = pool.submit(updates)
        while not updating.done():
            rows = ask("/v1/skills")["skills"]
            assert (len(rows), len({row["description"] for row in rows})) == (40, 1)
        updating.result()
    assert ask("/v1/skills")["skills"][0]["description"] == "Version 3."
    assert len(list(user.home.glob(".local/share/openskilld/git/.store/*/copies/*/"))) == 2


@pytest.mark.parametrize("kind", ["tag", "branch", "commit", "short"])
def test_a_ref_stays_where_it_is(user, upstream, skills, kind):
    commit = upstream.git("rev-parse", "HEAD")
    upstream.git("tag", "--annotate", "--message=One", "v1")
    upstream.git("branch", "release/one")
    upstream.skill("later")
    upstream.commit()
    ref = {"tag": "v1", "branch": "release/one", "commit": commit, "short": commit[:8]}[kind]
    user.run("add", upstream.url, "--ref", ref)
    path = os.path.realpath(skills()["deploy"]["path"])
    assert f"up to date at {commit[:12]}" in user.run("update").stdout
    assert [os.path.realpath(row["path"]) for row in skills().values()] == [path]


def test_adding_again_changes_the_ref_or_else_nothing(user, upstream, skills):
    upstream.git("tag", "v1")
    upstream.skill("later")
    upstream.commit()
    user.run("add", upstream.url, "--ref", "v1")
    assert "no branch or tag nope" in user.run("add", upstream.url, "--ref", "nope", code=1).stderr
    assert [row["ref"] for row in listed(user)] == ["v1"]
    assert "added    later" in user.run("add", f"{upstream.url}/").stdout
    assert [row["ref"] for row in listed(user)] == [""]


def test_github_addresses_go_through_the_users_git_settings(user, upstream, skills):
    write(user.home / ".gitconfig", f'[url "file://{user.folder}/remote/"]\ninsteadOf = https://github.com/\n')
    user.run("add", "acme/skills")
    assert set(skills()) == {"deploy"}
    user.run("remove", "acme/skills")
    user.run("add", "https://github.com/acme/skills/tree/main/deploy")
    assert [(row["ref"], row["path"]) for row in listed(user)] == [("main", "deploy")]
    assert set(skills()) == {"deploy"}


def test_skills_in_an_agents_folder_are_found_when_there_are_no_others(user, upstream, skills):
    (upstream.folder / ".claude/skills").mkdir(parents=True)
    upstream.git("mv", "deploy", ".claude/skills")
    upstream.commit()
    user.run("add", "./skills", cwd=upstream.folder.parent)
    assert set(skills()) == {"deploy"}


def test_a_failed_add_leaves_nothing(user, upstream):
    shutil.rmtree(upstream.folder / "deploy")
    upstream.commit()
    assert "no valid SKILL.md" in user.run("add", upstream.url, code=1).stderr
    assert "not appear to be a git repository" in user.run("add", user.folder / "absent", code=1).stderr
    assert "git is not on PATH" in user.run("add", upstream.url, env={"PATH": str(user.bin)}, code=1).stderr
    assert listed(user) == []
    assert {path.suffix for path in user.home.glob(".local/share/openskilld/git/.store/*")} == {".lock"}


def test_remove_deletes_only_what_add_made(user, upstream, skills):
    own = write(user.home / ".local/share/openskilld/skills/own/SKILL.md", "Mine.")
    user.run("add", upstream.url)
    for word in ("own", str(own.parent), "..", ""):
        assert "no git source" in user.run("remove", word, code=1).stderr
    for row in listed(user):
        user.run("remove", row["name"])
    assert set(skills()) == {"own"}
    assert list(user.home.glob(".local/share/openskilld/**/SKILL.md")) == [own]
    assert (upstream.folder / "deploy/SKILL.md").exists()


def test_add_approves_the_recipes_present_and_update_does_not(user, upstream):
    def with_recipe(package):
        upstream.skill("deploy", extra=gate(requires={"bins": ["x"]}, install=[{"kind": "npm", "package": package}]))
        upstream.commit()

    def approvals():
        return installs_record(Places.of_user()).read().approvals

    with_recipe("first")
    assert "deploy: npm first" in user.run("add", upstream.url).stdout
    approved = approvals()
    assert len(approved[upstream.url].recipes) == 1
    with_recipe("second")
    user.run("update")
    assert approvals() == approved
    user.run("remove", upstream.url)
    assert approvals() == {}


def test_a_record_from_a_later_release_is_named_and_left_alone(user, upstream, ask):
    record = write(user.home / ".local/share/openskilld/git.json", json.dumps({"version": 3}))
    assert "later release" in ask("/v1/prompt")["notices"][0]
    assert "later release" in user.run("add", upstream.url, code=1).stderr
    assert json.loads(record.read_text()) == {"version": 3}


def test_a_repository_with_nothing_under_the_ref_says_what_to_do(user, upstream, run):
    empty = type(upstream)(user.folder / "empty", user)
    for options in ([], ["--list"], ["--ref", "main"]):
        said = run("add", empty.url, *options, code=1).stderr
        assert f"no commits yet. Run `git -C {empty.folder} add --all" in said and "Check the address" not in said
    empty.git("init", "--bare", "bare")
    assert "`git push`" in run("add", empty.folder / "bare", code=1).stderr
    assert "no branch or tag mian. Give `--ref`" in run("add", upstream.url, "--ref", "mian", code=1).stderr
    upstream.git("symbolic-ref", "HEAD", "refs/heads/master")
    assert run("add", upstream.url, code=1).stderr.endswith("one of: main.")
