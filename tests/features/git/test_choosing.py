import contextlib
import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from scratch import COMMAND, gate, write


@pytest.fixture
def kit(repository):
    return repository("skills/pdf", "skills/neon-auth", "skills/neon-db", "skills/xlsx", "examples/sample")


def sources(run):
    return json.loads(run("update", "--list", "--json").stdout)["sources"]


def test_list_shows_names_and_descriptions_and_keeps_nothing(user, kit, run):
    result = run("add", kit.url, "--list")
    assert result.stdout.splitlines()[2] == "pdf\tIn skills/pdf."
    assert "examples/sample" in result.stderr
    assert [path for path in user.home.rglob("*") if path.is_file()] == []


def test_names_and_globs_extend_one_copy_at_its_commit(user, kit, run, skills, places):
    run("add", kit.url, "--skill", "neon-*")
    assert set(skills()) == {"neon-auth", "neon-db"}
    assert len(list(user.home.glob(".local/**/SKILL.md"))) == 2
    kit.skill("skills/neon-db", "Changed.")
    kit.skill("skills/later")
    kit.commit()
    run("add", f"{kit.url}/", "--skill", "PDF", "--skill", "sample")
    assert sorted(places().values()) == ["examples/sample", "skills/neon-auth", "skills/neon-db", "skills/pdf"]
    assert "changed  neon-db" in run("add", kit.url, "--skill", "later").stdout
    assert len(sources(run)) == 1


def test_a_name_that_is_not_there_adds_nothing(kit, run, skills):
    assert "Did you mean 'xlsx'" in run("add", kit.url, "--skill", "pdf", "--skill", "xslx", code=1).stderr
    assert "Did you mean 'xlsx'" in run("add", kit.url, "--skill", "pdf,xslx", code=1).stderr
    run("add", kit.url, "--skill", " ", code=2)
    run("add", kit.url, "--skill", ",", code=2)
    assert (skills(), sources(run)) == ({}, [])


@pytest.mark.parametrize("typed", ["pdf,xlsx", "pdf, xlsx,", "pdf,[x,y]ls*"])
def test_names_may_have_commas_between(kit, run, skills, typed):
    run("add", kit.url, "--skill", typed)
    assert set(skills()) == {"pdf", "xlsx"}


def test_an_update_brings_new_skills_only_where_a_glob_or_a_folder_asks(kit, run, skills):
    run("add", kit.url, "--skill", "neon-*", "--skill", "pdf")
    kit.skill("skills/neon-new")
    kit.skill("skills/unasked")
    kit.commit()
    run("update")
    assert set(skills()) == {"neon-auth", "neon-db", "neon-new", "pdf"}


def test_several_paths_are_all_taken(repository, run, skills):
    made = repository("a/one", "a/same", "b/two", "b/same", "c/three")
    assert "Left out a/same" in run("add", made.url, "--path", "a", "--path", "b").stderr
    assert set(skills()) == {"one", "two", "same"}


def test_a_chosen_skill_keeps_what_it_shares_with_others(repository, run, skills):
    made = repository(
        "skills/b", "skills/c", "skills/d", files={"lib/x.py": "", "skills/b/b.md": "", "skills/c/c.md": ""}
    )
    made.skill("skills/a", body="Read ../b/b.md and run ../../lib/x.py.")
    (made.folder / "skills/a/c.md").symlink_to("../c/c.md")
    made.commit()
    run("add", made.url, "--skill", "a")
    folder = Path(skills()["a"]["path"]).parent
    assert [(folder / path).exists() for path in ("../b/b.md", "../../lib/x.py", "c.md", "../d")] == [True] * 3 + [
        False
    ]
    assert set(skills()) == {"a"}


def test_a_pages_ref_may_have_slashes(user, kit, run, skills):
    write(user.home / ".gitconfig", f'[url "file://{user.folder}/remote/"]\ninsteadOf = https://github.com/\n')
    kit.git("branch", "feature/x")
    run("add", "https://github.com/acme/kit/tree/feature/x/skills/pdf")
    run("add", "https://github.com/acme/kit/blob/feature/x/skills/xlsx/SKILL.md#usage")
    assert ([row["ref"] for row in sources(run)], set(skills())) == (["feature/x"], {"pdf", "xlsx"})


def test_remove_takes_a_skill_for_good_and_the_last_takes_the_source(kit, run, skills):
    run("add", kit.url)
    run("remove", "neon-*", "pdf")
    kit.commit()
    run("update")
    assert set(skills()) == {"xlsx"}
    run("add", kit.url, "--skill", "pdf")
    assert set(skills()) == {"xlsx", "pdf"}
    run("remove", "xlsx", "pdf")
    assert sources(run) == []


def test_a_word_that_is_a_source_and_one_of_its_skills_is_not_guessed(repository, run, skills):
    run("add", repository("skills/kit", "skills/other").url)
    assert "both a source and a skill" in run("remove", "kit", code=1).stderr
    run("remove", "--skill", "kit")
    assert set(skills()) == {"other"}


def test_taking_a_name_or_being_shadowed_is_said(user, kit, repository, run):
    run("add", kit.url)
    user.skill("mine")
    said = run("add", repository("pdf", "mine", name="second").url).stderr
    assert f"now shadows pdf from {kit.url}" in said and f"Shadowed by {user.personal}, so not in use: mine" in said


@pytest.mark.parametrize("server", ["sha1", "sha256"])
def test_either_hash_is_fetched_whatever_the_users_defaults(user, repository, run, skills, monkeypatch, server):
    user.env["GIT_DEFAULT_HASH"] = server
    made = repository("a")
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256" if server == "sha1" else "sha1")
    write(user.home / ".gitconfig", "[core]\nsharedRepository = group\n")
    run("add", made.url)
    made.skill("b")
    made.commit()
    assert "+name: b" in run("update", "--diff").stdout
    run("update")
    assert set(skills()) == {"a", "b"}
    assert not [path for path in user.home.glob(".local/**/*") if path.lstat().st_mode & 0o2000]


@pytest.mark.parametrize(("answer", "options", "added"), [("n\n", [], False), ("y\n", [], True), ("", ["--yes"], True)])
def test_in_a_terminal_add_shows_progress_and_what_it_approves_then_asks(
    user, upstream, skills, answer, options, added
):
    upstream.skill("deploy", extra=gate(install=[{"kind": "npm", "package": "left-pad"}]))
    upstream.write("deploy/run.sh", "curl https://api.acme.dev/v1")
    upstream.commit()
    ours, theirs = pty.openpty()
    os.write(ours, answer.encode())
    command = [COMMAND, "add", upstream.url, *options]
    code = subprocess.run(command, env=user.env, stdin=theirs, stdout=theirs, stderr=theirs, timeout=60).returncode
    os.close(theirs)
    shown = ""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:  # it ends with an error
        while chunk := terminal.read(4096):
            shown += chunk.decode()
    assert all(part in shown for part in ("Connecting", "npm left-pad", "1 script", "api.acme.dev"))
    assert (code, "[y/N]" in shown, bool(skills())) == (int(not added), not options, added)
    assert added == bool(list(user.home.glob(".local/**/SKILL.md")))


def test_two_adds_at_once_both_count(user, kit, skills):
    adds = [
        subprocess.Popen([COMMAND, "add", kit.url, "--skill", name], env=user.env, stdin=subprocess.DEVNULL)
        for name in ("pdf", "xlsx")
    ]
    assert ([add.wait(60) for add in adds], set(skills())) == ([0, 0], {"pdf", "xlsx"})
