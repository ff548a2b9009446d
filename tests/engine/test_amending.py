"""Values that are amended from one catalog to the next equal those that are made from nothing."""

import random
import shutil

import pytest
from scratch import gate, write_skill

from openskilld.api.app import App
from openskilld.api.router import answer
from openskilld.engine.amending import amendable
from openskilld.engine.caller import Caller
from openskilld.features.agents.marks import LayeredMarks
from openskilld.features.agents.native import _by_folder
from openskilld.features.search.question import searchable

EXTRAS = ["", "", "", gate(requires={"bins": ["absent"]}), "disable-model-invocation: true", gate(skillKey="s3")]


def derived(catalog):
    marks = LayeredMarks.of(catalog, catalog.own)
    paths = {name: verdict.file.path for name, verdict in searchable(catalog).items()}
    ordered = [verdict.file.path for verdict in catalog.ordered]
    return ordered, catalog.counts, catalog.revision, paths, marks.common.by_name, _by_folder(catalog.common)


@pytest.mark.parametrize(("seed", "personal", "project"), [(1, 130, 2), (2, 3, 130), (3, 0, 130), (4, 2, 2)])
def test_after_random_changes_all_is_as_after_a_fresh_start(user, ask, seed, personal, project):
    chance, roots = random.Random(seed), [user.personal, user.workspace / "skills"]
    user.configure("skills: {s1: {pin: true}, s2: {enabled: false}, s3: {description: Mine.}}")
    for root, count in zip(roots, (personal, project), strict=True):
        for number in range(count):
            write_skill(root, f"s{number}", "The first version.", chance.choice(EXTRAS))
    for step in range(40):
        root, name = chance.choice(roots), chance.choice(["s0", "s1", "s2", "s3", "S_4", "new"])
        if chance.random() < 0.3:
            shutil.rmtree(root / name, ignore_errors=True)
        else:
            write_skill(root, name, f"Version {step}.", chance.choice(EXTRAS))
        caller = Caller(chance.choice([str(user.workspace)] * 3 + [None]), path=chance.choice(["/a", "/b"]))
        catalog = ask.engine.catalog(caller)
        if chance.random() < 0.6:  # the changes of the steps between add up
            fresh, keys = App(), {"workspace": caller.workspace, "path": caller.path, "budget": 1500}
            assert derived(catalog) == derived(fresh.engine.catalog(caller)), step
            assert ask("/v1/prompt", **keys) == answer(fresh, "/v1/prompt", keys).data, step


@pytest.mark.parametrize("in_workspace", [False, True])
def test_only_the_skills_that_changed_are_looked_at(user, ask, in_workspace):
    looked_at = []

    @amendable(0)
    def count(earlier, gone, come):
        looked_at.append(([each.name for each in gone], [each.name for each in come]))
        return earlier - len(gone) + len(come)

    root, caller = user.workspace / "skills" if in_workspace else user.personal, Caller(str(user.workspace))
    for number in range(150):
        write_skill(root, f"s{number}", "The first version.")
    assert count(ask.engine.catalog(caller)) == 150
    write_skill(root, "s1", "The second.")
    assert count(ask.engine.catalog(caller)) == 150
    write_skill(root, "new", "One more.")
    assert count(ask.engine.catalog(caller)) == 151
    shutil.rmtree(root / "s2")
    assert count(ask.engine.catalog(caller)) == 150
    assert looked_at[1:] == [(["s1"], ["s1"]), ([], ["new"]), (["s2"], [])]
