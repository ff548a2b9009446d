import subprocess

from scratch import write_skill


def test_a_choice_for_one_repository_stays_on_the_users_side_and_in_that_repository(user, skills):
    user.skill("a")
    user.skill("b")
    other, below, nested = user.home / "other", user.workspace / "src", user.workspace / "vendor"
    for folder in (other / ".git", below, nested / ".git"):
        folder.mkdir(parents=True)
    user.run("disable", "b")
    before = user.config_file.read_text()
    assert "in ~/project" in user.run("disable", "a", "--project", cwd=below).stdout
    user.run("enable", "b", "--project")
    user.run("pin", "b", "--project")

    def seen(workspace):
        return [(row["state"], row["pinned"]) for row in skills(workspace=workspace).values()]

    assert seen(user.workspace) == seen(below) == [("disabled", False), ("ready", True)]
    assert seen(other) == seen(nested) == seen(None) == [("ready", False), ("disabled", False)]
    assert [path for path in user.workspace.rglob("*") if path.is_file()] == []
    assert "`openskilld enable a --project`" in user.run("enable", "a").stdout
    for words in ("enable a", "disable b", "unpin b"):
        user.run(*words.split(), "--project")
    assert user.config_file.read_text() == before


def test_the_entry_is_found_however_its_folder_is_spelt(user, skills):
    user.skill("a")
    (user.home / "link").symlink_to(user.workspace)
    user.configure(text := "projects:\n  $HOME/link/:\n    skills:\n      a:\n        pin: true\n")
    user.run("disable", "a", "--project")
    assert user.config_file.read_text() == f"{text}        enabled: false\n"
    assert skills()["a"]["reason"] == "turned off for this repository"


def test_home_is_no_project(user):
    user.skill("a")
    assert "not a project" in user.run("pin", "a", "--project", cwd=user.home, code=1).stderr


def test_prefer_for_one_repository(user, skills):
    older = write_skill(user.home / ".claude/skills", "a")
    newer = user.skill("a")
    user.run("prefer", older.parent, "--project")
    assert (skills()["a"]["path"], skills(workspace=None)["a"]["path"]) == (str(older), str(newer))


def test_a_default_profile_serves_requests_that_name_none(user, ask):
    user.skill("a")
    user.skill("b")
    user.configure("profiles: {small: {allow: [a], budget: 900}, all: {}}\n")
    assert "Did you mean 'small'" in user.run("profile", "smal", code=2).stderr
    user.run("profile", "small")
    assert (ask("/v1/prompt")["full"], ask("/v1/prompt")["budget"]) == (["a"], 900)
    assert "default profile is small" in ask("/v1/why", name="b")["reason"]
    assert ask("/v1/prompt", profile="all")["full"] == ask("/v1/prompt", workspace=None)["full"] == ["a", "b"]
    assert user.run("profile").stdout.startswith("small\tyes\t")
    user.run("profile", "--clear")
    assert ask("/v1/prompt")["full"] == ["a", "b"]


def test_a_default_profile_that_does_not_exist_is_an_error(user):
    user.configure("profiles: {small: {}}\nprojects: {~/project: {profile: smal}}")
    assert "Did you mean 'small'" in user.run("prompt", code=1).stderr


def test_a_worktree_shares_its_repositorys_choices(user, skills):
    user.skill("a")
    git = (
        "git init -q . && git -c user.name=t -c user.email=t@t commit -qm t --allow-empty && git worktree add -q ../wt"
    )
    subprocess.run(git, shell=True, env=user.env, cwd=user.workspace, check=True)
    user.run("disable", "a", "--project", cwd=user.home / "wt")
    assert skills()["a"]["state"] == skills(workspace=user.home / "wt")["a"]["state"] == "disabled"
