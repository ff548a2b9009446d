import random
import tempfile
import time
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st
from scratch import User, gate, wait_for, write, write_skill

from openskilld.api.app import App
from openskilld.api.router import answer
from openskilld.base.places import Places
from openskilld.engine import cache, engine
from openskilld.engine.cache import owned_bytes, per_catalog, per_verdicts
from openskilld.engine.caller import Caller
from openskilld.engine.common import Standpoint, new_judge
from openskilld.pipeline.block import by_importance
from openskilld.pipeline.judge import Judge, Precedent
from openskilld.pipeline.merge import merge
from openskilld.pipeline.tools import tool_link
from openskilld.settings.trust import find_project, grant
from openskilld.skill.recipe import read_recipes


def folder(user, name):
    (path := user.home / name).mkdir(exist_ok=True)
    return str(path)


def test_callers_who_see_the_same_share_their_verdicts_and_what_follows_from_them(user, ask):
    user.skill("plain")
    user.skill("keyed", extra=gate(requires={"env": ["KEY"]}))
    write_skill(user.workspace / "skills", "own")
    derived = per_verdicts(lambda catalog: [*catalog.winners])
    one, two, keyed, adding = (
        ask.engine.catalog(Caller(workspace, path="/bin", env=frozenset(variables)))
        for workspace, variables in (
            (folder(user, "one"), ["TMUX"]),
            (folder(user, "two"), ["SSH_TTY"]),
            (None, ["KEY"]),
            (str(user.workspace), ["TMUX"]),
        )
    )
    assert one.winners is two.winners and derived(one) is derived(two)
    assert (one.winners["keyed"].state, keyed.winners["keyed"].state) == ("blocked", "ready")
    assert one.winners["plain"] is keyed.winners["plain"] is adding.winners["plain"]
    assert (list(adding.own), adding.common is one.common) == (["own"], True)
    assert derived(adding) == ["keyed", "plain", "own"]


ROOTS = [".agents/skills", ".claude/skills", ".openclaw/skills", "project/skills", "project/.agents/skills"]
KEYED = [gate(skillKey=key) for key in "ab"]
FILES = st.tuples(
    st.sampled_from([*ROOTS, "lib/.agents/skills", ".claude/commands", "project/.claude/commands"]),
    st.sampled_from(["a", "b", "copy"]),
    st.sampled_from(["a", "b", "A", "а", "c"]),
    st.sampled_from(["", gate(always=True), gate(requires={"env": ["NONE"]}), "broken", "link", *KEYED]),
)


@settings(max_examples=60)
@given(st.lists(FILES, min_size=3, max_size=12))
def test_a_workspace_laid_over_the_users_skills_equals_one_merge_of_all(files):
    with tempfile.TemporaryDirectory() as top:
        user = User(top)
        home, nowhere = str(user.home), f"{top}/none"
        places = Places(home, str(user.config_file), str(user.site_config_file), *[nowhere] * 5)
        user.configure("skills: {a: {pin: true}, b: {description: Other.}}")
        if len(files) % 2:
            grant(places, find_project(str(user.workspace), home))
        live, last = App(places).engine, None
        caller = Caller(str(user.workspace), add_dirs=(folder(user, "lib"),))
        for root, place, name, extra in files:
            path = Path(home, root, f"{name}.md" if root.endswith("commands") else f"{place}/SKILL.md")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if extra == "link" and last and last.name == "SKILL.md":
                path.symlink_to(last)
            else:
                last = write(path, b"\0" if extra == "broken" else f"---\nname: {name}\ndescription: d\n{extra}\n---\n")
            catalog = live.catalog(caller)
            merged = merge([(tree.root, tree.get(0).files) for tree in map(live.tree, catalog.roots.present)])
            judge = new_judge(Standpoint(catalog.common.caller), catalog.settings, places, catalog.machine.disk)
            winners, others = judge.verdicts(merged, Precedent())
            assert marks(catalog.winners.values()) == marks(winners.values())
            assert marks(catalog.others) == marks(others)
            assert [each.name for each in catalog.ordered] == [each.name for each in by_importance(winners.values())]
            assert sum(catalog.counts.values()) == len(winners) + len(others)
            assert catalog.revision == App(places).engine.catalog(caller).revision
        user.close()


def marks(verdicts):
    return sorted((each.name, each.file.path, each.mark) for each in verdicts)


def test_derived_values_are_bounded_in_bytes_and_the_one_in_use_stays(user, ask, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 5 * 2**20)
    made = []

    @per_catalog
    def megabyte(catalog, number):
        made.append(number)
        return [bytes(1000) for _ in range(1000)]

    catalog = ask.engine.catalog(Caller())
    for number in range(1, 12):
        megabyte(catalog, 0), megabyte(catalog, number)
    megabyte(catalog, 1)
    assert made == [*range(12), 1]


def test_only_what_a_value_alone_holds_is_counted():
    names = [f"name-{number}" * 10 for number in range(5000)]
    assert 600_000 < owned_bytes(names) < 900_000
    assert owned_bytes(list(names)) < 50_000


def test_views_are_bounded_in_bytes(user, ask, monkeypatch):
    monkeypatch.setattr(engine, "MAX_VIEW_BYTES", 2**20)
    for number in range(10):
        ask("/v1/prompt", allow=f"{number}" * 150_000 + ",other")
    assert len(ask.engine.views()) == 3


def test_nothing_is_shared_between_callers_who_are_shown_other_paths_or_budgets(user, ask):
    user.skill("deploy")
    user.configure(f"profiles: {{boxed: {{path_map: {{{user.personal}: /skills}}}}, small: {{budget: 0}}}}")
    for _ in range(2):
        assert '"~/.agents/skills/deploy/SKILL.md"' in ask("/v1/prompt")["text"]
        assert f'"{user.personal}/deploy/SKILL.md"' in ask("/v1/prompt", home="/elsewhere")["text"]
        assert '"/skills/deploy/SKILL.md"' in ask("/v1/prompt", profile="boxed")["text"]
        assert ask("/v1/prompt", profile="small")["text"] == ""


def test_empty_workspaces_share_their_replies(user, ask):
    user.skill("deploy")
    callers = [{"workspace": folder(user, name), "env": [name]} for name in ("one", "two")]

    def is_shared(route):
        return answer(ask.app, route, callers[0]) is answer(ask.app, route, callers[1])

    for route in ("/v1/prompt", "/v1/skills", "/v1/commands"):
        # Nothing is kept while the stamps of the new files are too fresh to trust.
        wait_for(partial(is_shared, route), 5, route)


def test_verdicts_that_are_taken_over_equal_those_judged_afresh(user, ask):
    user.configure("profiles: {few: {deny: [plain]}}\nskills: {keyed: {env: {KEY: x}}, off: {enabled: false}}")
    for name, requires in (("plain", {}), ("off", {}), ("keyed", {"env": ["KEY"]}), ("tooled", {"bins": ["tool"]})):
        user.skill(name, extra=gate(requires=requires) if requires else "")
    chance, tool = random.Random(0), user.bin / "tool"
    for turn in range(40):
        if chance.random() < 0.3:
            tool.unlink() if tool.exists() else user.tool("tool", "")
        if chance.random() < 0.3:
            user.skill(chance.choice(["plain", "new"]), f"Version {turn}.")
        choices = {"profile": [None, "few"], "allow": [None, frozenset(["tooled"])], "path": [str(user.bin), "/none"]}
        caller = Caller(**{key: chance.choice(values) for key, values in choices.items()})
        kept, fresh = (each.catalog(caller).winners.items() for each in (ask.engine, App().engine))
        assert {name: each.mark for name, each in kept} == {name: each.mark for name, each in fresh}


RECIPE = {"kind": "uv", "package": "private", "bins": ["private"]}
GATES = [
    "",
    gate(os=["darwin"]),
    gate(skillKey="s1"),
    gate(requires={"env": ["KEY"]}),
    gate(requires={"bins": ["tool"]}),
    gate(requires={"bins": ["tool"]}, always=True),
    gate(requires={"anyBins": ["tool", "other"]}),
    gate(requires={"bins": ["private"]}, install=[RECIPE]),
]


@pytest.mark.parametrize("seed", range(3))
def test_callers_who_follow_another_through_a_change_keep_their_own_gates(user, ask, seed):
    rules = (
        f"profiles: {{few: {{deny: [s*3]}}, twin: {{deny: [s*3]}}}}\nprojects: {{{user.workspace}: {{profile: few}}}}"
    )
    user.configure(f"skills: {{s1: {{env: {{KEY: x}}}}, s2: {{enabled: false}}}}\n{rules}")
    callers = [Caller(path=path, env=frozenset(env)) for path in (str(user.bin), "/none") for env in ([], ["KEY"])]
    callers += [Caller(os="darwin"), *(Caller(str(user.workspace), profile=name) for name in (None, "twin"))]
    user.skill("ss3")
    private = Path(tool_link(ask.engine.places, read_recipes([RECIPE])[0].key), "private")
    chance, tools = random.Random(seed), [user.bin / "tool", user.bin / "other", user.bin / "private", private]
    for turn in range(50):
        if chance.random() < 0.6:
            user.skill(f"s{chance.randrange(10)}", f"Version {turn}.", extra=chance.choice(GATES))
        if (tool := chance.choice(tools)).exists():
            tool.chmod(tool.stat().st_mode ^ 0o111) if chance.random() < 0.5 else tool.unlink()
        elif chance.random() < 0.5:
            write(tool, "", chance.choice([0o755, 0o755, 0o644]))
        time.sleep(chance.choice([0, 0.03]))  # nothing is taken over on the word of a stamp that is too fresh
        for caller in chance.sample(callers, 3):
            kept, fresh = (each.catalog(caller).winners.items() for each in (ask.engine, App().engine))
            assert [(name, each.mark) for name, each in kept] == [(name, each.mark) for name, each in fresh], turn


def test_a_new_tool_or_variable_has_only_the_skills_that_name_it_judged_again(user, ask, monkeypatch):
    for name, requires in (("a", {"bins": ["a"]}), ("b", {"anyBins": ["b"]}), ("keyed", {"env": ["KEY"]})):
        user.skill(name, extra=gate(requires=requires))
    user.skill("plain")
    caller, judged, judge = Caller(path=str(user.bin), env=frozenset()), set(), Judge.judge
    ask.engine.catalog(caller)
    monkeypatch.setattr(Judge, "judge", lambda self, name, *rest: judged.add(name) or judge(self, name, *rest))
    user.tool("a")
    assert (ask.engine.catalog(caller).winners["a"].state, judged) == ("ready", {"a"})
    keyed = ask.engine.catalog(Caller(path=str(user.bin), env=frozenset(["KEY", "TMUX"])))
    assert (keyed.winners["keyed"].state, judged) == ("ready", {"a", "keyed"})
