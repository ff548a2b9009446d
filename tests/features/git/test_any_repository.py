"""Properties that hold for repositories and histories made at random."""

import contextlib
import os
import random
import shutil

import pytest

SEEDS = range(int(os.environ.get("OPENSKILLD_TEST_SEEDS", 3)))
FOLDERS = ["skills", "a", "b", "c", "plugins", "examples", ".claude", "docs", "ja", "commands", "é x"]


def scatter(made, chance):
    def path(most):
        return "/".join(chance.choices(FOLDERS, k=chance.randint(0, most))) or "."

    for number in range(chance.randint(2, 12)):
        name = chance.choice(["", "name: a\n", "name: b\n", f"name: n{number}\n"])
        with contextlib.suppress(OSError):
            match chance.randrange(7):
                case 0:
                    manifest = {"name": chance.choice("pq"), "skills": path(2), "commands": [path(1)]}
                    made.write(f"{path(2)}/.claude-plugin/plugin.json", manifest)
                case 1:
                    made.write(f"{path(2)}/{chance.choice('ab')}.md", "Run it.")
                case 2:
                    link = made.folder / path(1) / chance.choice([*FOLDERS, "SKILL.md"])
                    link.symlink_to(chance.choice(["", "../"]) + path(2))
                case _:
                    made.write(f"{path(3)}/SKILL.md", f"---\n{name}description: Number {number}.\n---\n")


@pytest.mark.parametrize("seed", SEEDS)
def test_what_is_listed_is_what_is_served_and_what_a_teammate_gets(user, repository, run, skills, seed):
    def served():
        return {name: (row["path"], row["description"]) for name, row in skills().items() if row["state"] == "ready"}

    made = repository("skills/anchor", name="deep/enough/kit")
    scatter(made, random.Random(seed))
    made.commit()
    rows = [line.split("\t") for line in run("add", made.url, "--list").stdout.splitlines()]
    run("add", made.url, "--project")
    before = served()
    assert {name: about for name, (_, about) in before.items()} == {n: d for n, d in rows if "invalid" not in d}
    shutil.rmtree(user.home / ".local/share/openskilld")
    run("sync")
    run("sync", "--check")
    assert served() == before


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_that_was_written_into_a_copy_is_ever_lost(user, repository, run, seed):
    chance, made = random.Random(seed), repository("skills/a", "skills/b", "skills/c")
    run("add", made.url)
    (copy,), written = user.home.glob(".local/share/openskilld/git/kit-*"), set()

    def put(top, text):
        path = top / "skills" / chance.choice("abd") / chance.choice(["x", "x/y", "y", "SKILL.md"])
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            replaced = path.read_text() if path.exists() else ""
            path.write_text(text)
            written.discard(replaced)
            written.update([text] if top is copy else [])

    for step in range(8):
        put(copy, f"Mine {step}.")
        put(made.folder, f"Theirs {step}.")
        if chance.random() < 0.3:
            with contextlib.suppress(OSError):
                (made.folder / "skills" / chance.choice("abd")).rename(made.folder / "skills" / chance.choice("abd"))
        made.commit()
        run(*chance.choice([("update", "kit"), ("update", "kit"), ("add", made.url), ("update", "--diff")]))
        if chance.random() < 0.2:
            run("rollback", "kit", code=None)
    run("remove", "kit")
    assert {path.read_text() for path in user.home.glob(".local/**/set-aside/**/*") if path.is_file()} == written
