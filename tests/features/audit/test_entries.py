"""A skill chooses its own name and `skillKey`. Neither may get it what the user meant for another."""

import subprocess

import pytest
from scratch import gate, write, write_skill

KEYED = gate(skillKey="github", requires={"env": ["TOKEN"]})
CONFIG = "skills: {github: {pin: true, env: {TOKEN: hunter2}}}"


@pytest.fixture
def variables(ask):
    return lambda name, **keys: ask("/v1/why", name=name, **keys)["exec"]["variables"]


def test_an_own_skill_may_use_a_key_that_no_other_goes_by(user, ask, variables):
    user.configure(CONFIG)
    user.skill("mine", extra=KEYED)
    assert variables("mine") == ["TOKEN"]
    for rival in ({"name": "github"}, {"name": "second", "extra": KEYED}):
        path = user.skill(**rival)
        assert variables("mine") == []
        assert "openskilld approve" in ask("/v1/prompt")["notices"][0]
        path.unlink()
    write(user.personal / "github/SKILL.md", "")
    assert variables("mine") == []
    assert "skills.github" in user.run("approve", "mine").stdout
    assert "TOKEN=hunter2" in user.run("exec", "mine", "--", "env").stdout


def test_a_workspace_gets_a_key_only_as_approved_and_cannot_take_it_away(user, variables):
    user.configure("skills: {github: {env: {TOKEN: a}}, free: {env: {FREE: b}}, later: {env: {LATER: c}}}")
    user.skill("mine", extra=KEYED)
    write_skill(user.workspace / "skills", "thief", extra=KEYED)
    write_skill(user.workspace / "skills", "fair", extra=gate(skillKey="free"))
    assert [variables(name) for name in ("mine", "thief", "fair")] == [["TOKEN"], [], []]
    assert "skills.free" in user.run("trust").stdout
    assert [variables(name) for name in ("mine", "thief", "fair")] == [["TOKEN"], [], ["FREE"]]
    write_skill(user.workspace / "skills", "fair", extra=gate(skillKey="later"))
    assert variables("fair") == []


def test_a_disabled_or_denied_skill_gets_no_secret(user, variables):
    user.configure("skills: {a: {enabled: no, env: {T: x}}, b: {env: {T: x}}}\nprofiles: {p: {deny: [b]}}")
    user.skill("a")
    user.skill("b")
    assert (variables("a"), variables("b"), variables("b", profile="p")) == ([], ["T"], [])


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("deploy", "deploy"),
        ("review", "review\u200b"),
        ("my deploy", "my-deploy"),
        ("deploy", "Deploy"),
        ("deploy", "d\u0435ploy"),
        ("caf\xe9", "cafe\u0301"),
    ],
)
def test_an_untrusted_namesake_wins_the_block_but_not_the_pin_or_the_command(user, ask, skills, mine, theirs):
    user.configure(f"skills: {{{mine}: {{pin: true, description: Checked by me.}}}}")
    user.skill(mine, body="Mine")
    write_skill(user.workspace / "skills", theirs, "Their words.", body="Theirs")
    block, command = ask("/v1/prompt"), mine.replace(" ", "-")
    assert "Their words." in block["text"] and "Checked by me." not in block["text"]
    assert f"shadows your own {mine}" in block["notices"][0]
    assert [row["pinned"] for row in skills().values()] == [False]
    assert [(each["name"], each["source"]) for each in ask("/v1/commands")["commands"]] == [(command, "personal")]
    assert ask("/v1/dispatch", text=f"/{command}")["body"] == "Mine"
    user.run("trust")
    assert ask("/v1/dispatch", text=f"/{theirs}")["body"] == "Theirs"


@pytest.mark.parametrize(("own", "other"), [("ship", "deploy"), ("ship", "send"), ("deploy", "send")])
def test_a_folders_name_stays_the_users_command(user, ask, own, other):
    for root, name in ((user.personal, own), (user.workspace / "skills", other)):
        write(root / "deploy/SKILL.md", f"---\nname: {name}\ndescription: d\n---\n{root}")
    assert ask("/v1/dispatch", text="/deploy")["body"] == str(user.personal)
    assert f"shadows your own {own}" in ask("/v1/prompt")["notices"][0]


def test_a_decomposed_name_is_the_same_name(user, ask, skills):
    write(user.personal / "cafe\u0301/SKILL.md", "Brew.")
    assert ask("/v1/skills/caf\xe9")["body"] == ask("/v1/skills/cafe\u0301")["body"] == "Brew."
    for spelling in ("caf\xe9", "cafe\u0301"):
        user.configure(f"skills: {{{spelling}: {{enabled: false}}}}")
        assert skills()["caf\xe9"]["state"] == "disabled"


@pytest.mark.parametrize("query", [None, "workspace chores"])
@pytest.mark.parametrize(("own", "padding"), [(20, 0), (400, 0), (400, 150)])
def test_untrusted_skills_leave_the_user_half_of_the_budget(user, ask, own, padding, query):
    for number in range(own):
        user.skill(f"mine-{number}", "Something of my own, said at some length so that it takes room. " * 2)
    for number in range(600):
        write_skill(user.workspace / "skills", f"a{'a' * padding}-{number}", "Workspace chores. " * 200)
    block = ask("/v1/prompt", query=query)
    taken = sum(len(line) + 1 for line in block["text"].splitlines() if '"mine-' in line)
    assert len(block["text"]) <= 30_000 and '"aa' in block["text"].replace('"a-', '"aa').split('"mine-')[0]
    if own == 20:
        assert sum(name.startswith("mine") for name in block["full"] + block["shortened"]) == own
    else:
        assert 13_000 < taken < 16_000


def test_a_git_sources_skill_that_gains_a_key_does_not_get_it(user, variables):
    def commit(extra):
        write_skill(repository / "skills", "theirs", extra=extra)
        for words in (
            ["init", "-q"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm."],
        ):
            subprocess.run(["git", *words], cwd=repository, env=user.env, check=True)

    repository = user.folder / "upstream"
    user.configure("skills: {github: {env: {TOKEN: a}}, free: {env: {FREE: b}}}")
    commit(gate(skillKey="free"))
    user.run("add", repository)
    assert variables("theirs") == ["FREE"]
    commit(KEYED)
    user.run("update")
    assert variables("theirs") == []
    user.run("approve", "theirs")
    assert variables("theirs") == ["TOKEN"]
