import json
import shutil
import tomllib
from pathlib import Path

import pytest
from scratch import gate, wait_for, write, write_skill

from openskilld.base.errors import OpenskilldError
from openskilld.features.git.lock import Lock, shareable


@pytest.fixture
def kit(repository):
    return repository("skills/a", "skills/c", "skills/e", "skills/g", files={"skills/a/notes.md": "one"})


@pytest.fixture
def lock(user):
    return user.workspace / "openskilld.lock"


@pytest.fixture
def as_teammate(user):
    """Forgets all that was fetched, and leaves the lock."""
    return lambda: shutil.rmtree(user.home / ".local/share/openskilld")


def test_a_teammate_gets_exactly_what_was_locked_once_they_ask(user, kit, run, ask, skills, lock, as_teammate):
    commit = kit.git("rev-parse", "HEAD")
    (user.workspace / "sub").mkdir()
    run("add", kit.url, "--project", "--skill", "c", "--skill", "a", "--workspace", "sub")
    written = tomllib.loads(text := lock.read_text())
    assert (written["version"], written["sources"][kit.url]["commit"]) == (1, commit)
    assert (list(written["sources"][kit.url]["skills"]), skills(workspace=None)) == (["a", "c"], {})
    kit.skill("skills/a", "Moved on.")
    kit.commit()
    as_teammate()
    assert "2 skills waiting to be fetched: a, c. Run `openskilld sync`" in ask("/v1/prompt")["notices"][0]
    assert "a is not fetched" in run("sync", "--check", code=1).stdout
    assert "Would fetch a, c" in run("trust", "--dry-run").stdout
    assert skills() == {}
    run("sync")
    row = skills()["a"]
    assert (row["description"], row["source"], row["trusted"], row["origin"]) == (
        "In skills/a.",
        "project",
        False,
        kit.url,
    )
    run("sync", "--check")
    assert (ask("/v1/prompt")["notices"], lock.read_text()) == ([], text)
    write_skill(user.workspace / ".agents/skills", "a", "Our own.")
    assert skills()["a"]["description"] == "Our own."


def test_trust_fetches_and_shows_the_locked_skills_and_sync_approves_nothing(user, kit, run, skills, as_teammate):
    def with_recipe(package):
        kit.skill("skills/a", extra=gate(requires={"bins": ["x"]}, install=[{"kind": "npm", "package": package}]))
        kit.commit()

    def approvals():
        return json.loads((user.home / ".local/share/openskilld/installs.json").read_text())["approvals"]

    with_recipe("first")
    run("add", kit.url, "--project")
    as_teammate()
    assert "a: npm first" in run("trust").stdout
    assert (skills()["a"]["trusted"], list(approved := approvals())) == (True, [str(user.workspace)])
    with_recipe("second")
    run("update", "--project")
    run("sync")
    assert approvals() == approved


def test_update_moves_the_lock_on_even_where_nothing_was_synced(kit, run, skills, lock, as_teammate):
    run("add", kit.url, "--project")
    run("remove", "c")
    kit.skill("skills/a", "Moved on.")
    kit.skill("skills/new")
    commit, text = kit.commit(), lock.read_text()
    run("update")
    as_teammate()
    preview = run("update", "--project", "--dry-run").stdout
    assert (preview.splitlines()[1:], lock.read_text(), skills()) == (["  added    new", "  changed  a"], text, {})
    run("update", "--project")
    assert (commit in lock.read_text(), set(skills())) == (True, {"a", "e", "g", "new"})
    run("remove", "--project", kit.url)
    assert (kit.url in lock.read_text(), skills()) == (False, {})


def test_check_names_an_edit_and_sync_sets_it_aside(kit, run, skills):
    run("add", kit.url, "--project")
    folder = Path(skills()["a"]["path"]).parent
    write(folder / "memory.md", "saved")
    run("sync", "--check")
    write(folder / "notes.md", "two")
    assert "skills/a/notes.md is edited" in run("sync", "--check", code=1).stdout
    assert "skills/a/notes.md had to make way" in run("sync").stderr
    assert [(folder / name).read_text() for name in ("notes.md", "memory.md")] == ["one", "saved"]


def test_plugins_commands_and_nameless_skills_come_back_under_their_names(repository, run, skills, as_teammate):
    files = {f"{name}/.claude-plugin/plugin.json": {"name": name} for name in "xy"}
    files |= {"x/commands/go.md": "Go.", "y/commands/go.md": "Go.", "SKILL.md": "No name."}
    run("add", repository("x/skills/setup", "y/skills/setup", files=files).url, "--project")
    before = {name: row["path"] for name, row in skills().items()}
    as_teammate()
    run("sync")
    assert {name: row["path"] for name, row in skills().items()} == before
    assert set(before) == {"kit", "x:go", "y:go", "x:setup", "y:setup"}


@pytest.mark.parametrize("part", ["sha256", "commit", "name", "file"])
def test_a_lock_that_the_repository_does_not_bear_out_fails_by_name(kit, run, skills, lock, as_teammate, part):
    run("add", kit.url, "--project", "--skill", "a")
    entry = tomllib.loads(lock.read_text())["sources"][kit.url]
    old, new, said = {
        "sha256": (entry["skills"]["a"]["sha256"], "0" * 64, "differs from the hash in openskilld.lock for a"),
        "commit": (entry["commit"], "1" * 40, f"no commit {'1' * 40}"),
        "name": ('skills."a"', 'skills."harmless"', "locked for harmless are not skills of those names"),
        "file": ("skills/a/", "skills/z/", "lacks the files that are locked for a"),
    }[part]
    lock.write_text(lock.read_text().replace(old, new))
    run("sync", "--check", code=1)
    as_teammate()
    assert said in run("sync", code=1).stderr
    assert skills() == {}


def test_conflict_markers_are_named_by_line_and_the_last_skills_stay(kit, run, ask, skills, lock):
    run("add", kit.url, "--project", "--skill", "a")
    lines = lock.read_text().splitlines()
    lock.write_text(text := "\n".join([*lines[:4], "<<<<<<< HEAD", lines[4], "=======", ">>>>>>> main", *lines[5:]]))
    for command in (["sync"], ["sync", "--check"], ["update", "--project"], ["add", kit.url, "--project"]):
        assert "openskilld.lock:5: line 5 is a conflict marker" in run(*command, code=1).stderr
    assert "openskilld.lock:5" in ask("/v1/prompt")["notices"][0]
    assert (set(skills()), lock.read_text()) == ({"a"}, text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("version = 2", "later release"),
        ("version = 1\nx = [", "Repair it"),
        ("version = 1\nrun = 'x'", "unknown field"),
        ("version = 1\n[sources.'ext::sh']\ncommit = 'C'", "not a git address"),
        ("version = 1\n[sources.'/r']\ncommit = '--all'", "commit"),
        ("version = 1\n[sources.'https://me:hunter2@h/r']\ncommit = 'C'", "credential"),
        ("version = 1\n[sources.'/r']\ncommit = 'C'\n[sources.'/r.git']\ncommit = 'C'", "twice"),
        ("version = 1\n[sources.'/r']\ncommit = 'C'\nskills.a = {file = '../x', sha256 = 'H'}", "not inside"),
        (
            "version = 1\n[sources.'/r']\ncommit = 'C'\nskills.a = {file = 'x', plugin = '/', sha256 = 'H'}",
            "not inside",
        ),
    ],
)
def test_a_bad_lock_is_refused_with_its_cause(user, lock, text, cause):
    lock.write_text(text.replace("'C'", repr("a" * 40)).replace("'H'", repr("b" * 64)))
    with pytest.raises(OpenskilldError, match=cause) as refusal:
        Lock(str(user.workspace))
    assert "hunter2" not in refusal.value.message


def test_a_lock_saved_on_windows_is_the_same_lock(kit, run, lock):
    run("add", kit.url, "--project")
    lock.write_bytes(b"\xef\xbb\xbf" + lock.read_bytes().replace(b"\n", b"\r\n"))
    assert "is as locked" in run("sync", "--check").stdout


def test_only_an_ssh_login_is_kept_of_a_credential():
    given = ["https://token@h/r", "https://me:pw@h/r", "ssh://git:pw@h/r", "ssh://git@h/r", "git@h:r"]
    assert list(map(shareable, given)) == ["https://h/r"] * 2 + ["ssh://git@h/r"] * 2 + ["git@h:r"]


def test_two_branches_that_add_neighbouring_skills_merge(kit, project, run, skills):
    run("add", kit.url, "--project", "--skill", "c")
    project.commit()
    for branch, name in (("one", "a"), ("two", "e")):
        project.git("checkout", "-b", branch, "main")
        run("add", kit.url, "--project", "--skill", name)
        project.commit()
    project.git("merge", "one")
    run("sync")
    assert set(skills()) == {"a", "c", "e"}


def test_the_daemon_follows_a_change_of_branch_only_where_there_is_trust(user, kit, project, run, as_teammate):
    def served():
        return {row["name"] for row in user.http("/v1/skills", workspace=user.workspace)[1]["skills"]}

    for branch, name in (("one", "a"), ("two", "c")):
        project.git("checkout", "-b", branch)
        run("add", kit.url, "--project", "--skill", name)
        project.commit()
    project.git("checkout", "one")
    as_teammate()
    run("sync", "--scheduled")
    user.serve()
    assert served() == set()
    run("trust")
    project.git("checkout", "two")
    wait_for(lambda: served() == {"a", "c"})
    project.git("checkout", "one")
    assert served() == {"a"}


def test_the_copies_of_a_deleted_checkout_go_with_the_next_update(user, kit, run):
    other = user.home / "other"
    (other / ".git").mkdir(parents=True)
    run("add", kit.url, "--project", "--workspace", other)
    shutil.rmtree(other)
    run("update")
    assert list(user.home.glob(".local/**/SKILL.md")) == []


def test_odd_names_and_paths_survive_the_lock(repository, run, skills, as_teammate):
    files = {
        'skills/a\xa0"b"/SKILL.md': '---\nname: PDF [beta] \\ "x".日本\n---\nText.',
        "skills/=======/SKILL.md": "Text.",
    }
    run("add", repository(files=files).url, "--project")
    before = set(skills())
    as_teammate()
    run("sync")
    run("update", "--project")
    assert (set(skills()), len(before)) == (before, 2)


def test_the_start_hook_tells_the_user_what_waits(user, kit, run, as_teammate):
    run("add", kit.url, "--project")
    as_teammate()
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(user.workspace)})
    assert "openskilld sync" in json.loads(user.run("hook", "claude", input=event).stdout)["systemMessage"]


@pytest.mark.parametrize("text", ["", "\ufeff\r\n", "# Our skills\n"])
def test_an_empty_lock_fails_sync_and_is_filled_by_add(project, upstream, run, text):
    lock = project.write("openskilld.lock", text)
    for options in ([], ["--check"]):
        said = run("sync", *options, code=1).stderr
        assert str(lock) in said and "`git restore openskilld.lock`" in said and "add GIT-URL --project`" in said
    run("add", upstream.url, "--project")
    run("sync", "--check")
    run("remove", upstream.url, "--project")
    assert f"{lock} names no skills" in run("sync").stderr


def test_the_next_write_clears_the_drafts_that_a_kill_left(user, project, upstream, run):
    run("add", upstream.url, "--project")
    (copies,) = user.home.glob(".local/share/openskilld/git/projects/*/.store/*/copies")
    write(copies / ".0123-4567.files.89abcdef.tmp", "")
    run("sync")
    assert not list(user.home.rglob("*.tmp"))
    write(project.folder / ".openskilld.lock.89abcdef.tmp", "")
    write(user.config_file.with_name(".config.yaml.89abcdef.tmp"), "")
    run("add", upstream.url, "--project")
    run("pin", "deploy")
    assert not list(user.home.rglob("*.tmp"))


def test_a_lock_is_not_started_in_the_home_folder(user, upstream, run):
    said = run("add", upstream.url, "--project", "--workspace", user.home, code=1).stderr
    assert "`cd` into a project's repository" in said and not (user.home / "openskilld.lock").exists()
