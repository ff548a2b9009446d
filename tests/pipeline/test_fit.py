import json
import shutil
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings, strategies as st
from msgspec.structs import replace
from scratch import write_skill

from openskilld.base.text import one_line
from openskilld.features.builtins import BUILT_IN
from openskilld.hooks.registry import Plugins
from openskilld.pipeline.fit import fit
from openskilld.pipeline.layout import SHORTEST_CAP, Candidate, Choice, Layout
from openskilld.pipeline.shorten import shorten

FORMATS = Plugins(BUILT_IN).registered("register_formats")

words = st.sampled_from(
    ["tidy", "logs.", "Use when", "a&b", "</available_skills>", '"q"', "整理日志。", "x" * 45, "😀"]
)
prose = st.one_of(st.lists(words, min_size=1, max_size=60).map(" ".join), st.text(max_size=200)).map(one_line)


@st.composite
def libraries(draw):
    chance, texts = draw(st.randoms(use_true_random=True)), draw(st.lists(prose.filter(bool), min_size=1, max_size=6))
    candidates = []
    for number in range(draw(st.integers(0, 150))):
        name = f"{chance.choice(texts)[: chance.randrange(30)]}{number}"
        path = f"{chance.choice(['~/a', '~/a', '/b&c'])}/{chance.choice([name] * 5 + ['other'])}/SKILL.md"
        candidates.append(Candidate(name, chance.choice(texts), path, chance.choice([""] * 9 + ["Run it so."])))
    return candidates


def tree_of(text):
    assert text.count("</available_skills>") == 1
    return ElementTree.fromstring(text[text.index("<available_skills>") :])


def entries_of(text):
    """Each entry's name, path and description, as a reader of the `xml` format would work them out."""
    for child in tree_of(text):
        for entry in child.iter("skill"):
            path = entry.get("path") or child.get("path").replace("{name}", entry.get("name"))
            yield entry.get("name"), path, entry.text or ""


@settings(max_examples=400)
@given(libraries(), st.sampled_from(sorted(FORMATS)), st.integers(0, 20_000), st.integers(0, 4))
def test_a_block_is_within_budget_well_formed_deterministic_and_as_large_as_fits(candidates, name, budget, pinned):
    format = FORMATS[name]
    block = fit(candidates, format, budget, pinned)
    choice, total, layout = block.choice, len(candidates), Layout(candidates, format)
    assert len(block.text) <= budget
    assert block == fit(list(candidates), format, budget, pinned)
    assert sorted(block.full + block.shortened + block.named) == sorted(c.name for c in candidates[: choice.listed])
    assert not {c.name for c in candidates if c.note} & set(block.named)
    assert bool(block.text) == bool(choice.listed)
    if block.text:
        assert (f"{total - choice.listed} more skill" in block.text) == (choice.listed < total)
        assert layout.cost_of_names(choice) <= budget // 3
        if name == "xml":
            assert {entry[:2] for entry in entries_of(block.text)} == {
                (c.name, c.path) for c in candidates[: choice.listed]
            }
        elif name == "agentskills":
            assert len(list(tree_of(block.text).iter("skill"))) == choice.listed
        elif name.endswith("-tool"):
            assert isinstance(json.loads(block.text), dict)

    def too_long(**larger):
        return len(layout.render(replace(choice, **larger))) > budget

    if choice.grouped and total:
        assert len(layout.render(Choice(total, total, total, grouped=False))) > budget
    if choice.whole < min(pinned, total):
        assert too_long(
            **dict.fromkeys(("listed", "described"), max(choice.described, choice.whole + 1)), whole=choice.whole + 1
        )
    if choice.described < total:
        assert too_long(listed=max(choice.listed, choice.described + 1), described=choice.described + 1)
    elif block.shortened:
        assert too_long(cap=choice.cap + 1)
    if choice.listed < total:
        one_more = replace(choice, listed=choice.listed + 1)
        assert too_long(listed=choice.listed + 1) or layout.cost_of_names(one_more) > budget // 3


def test_the_ladder_gives_way_in_order():
    text = "Converts reports between formats and checks them for broken tables. " * 3
    candidates = [Candidate(f"s{n:02}", text.strip(), f"~/.agents/skills/s{n:02}/SKILL.md") for n in range(60)]
    steps = []
    for budget in range(18_000, 300, -100):
        block = fit(candidates, FORMATS["xml"], budget)
        cuts = (block.choice.grouped, block.shortened, block.named, block.choice.listed < 60)
        steps.append(max((step for step, cut in enumerate(cuts, 1) if cut), default=0))
    assert steps == sorted(steps)
    assert set(steps) == {0, 1, 2, 3, 4}


@given(prose, st.integers(SHORTEST_CAP, 300))
def test_a_shortened_description_is_within_its_cap_and_not_far_below(text, cap):
    short = shorten(text, cap)
    assert short == text if len(text) <= cap else cap // 3 <= len(short) <= cap


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Manages certificates at great length. " * 11 + "Use when rotating TLS keys.", "Use when rotating TLS keys."),
        ("Manages things. " * 20 + "Do not use when asleep. Use this skill when awake.", "Use this skill when awake."),
        ("管理证书的工具，功能很多。" * 20 + "当用户需要轮换密钥时使用。", "当用户需要轮换密钥时使用。"),
    ],
)
def test_the_sentence_that_says_when_survives(text, kept):
    short = shorten(text, 120)
    assert short.startswith(text[:10])
    assert short.endswith(kept)
    assert "not use" not in short


def test_the_nearest_source_keeps_its_description_and_everyone_is_told(user):
    for number in range(100):
        user.skill(f"a{number:03}", "Does one of many ordinary things for people who like long descriptions. " * 3)
    write_skill(user.workspace / "skills", "zz-mine", "Mine.")
    assert user.json("prompt", "--budget", 8000)["full"] == ["zz-mine"]
    result = user.run("prompt", "--budget", 4000)
    assert "more skills are not listed" in result.stdout
    assert all(how in result.stderr for how in ("shortened", "by name only", "left out"))


def test_a_pinned_skill_keeps_its_whole_description(user, ask):
    for number in range(60):
        user.skill(f"s{number:02}", "Long words about it. " * 30)
    user.configure("skills: {s59: {pin: true}}")
    assert ask("/v1/prompt", budget=2000)["full"] == ["s59"]


def test_pinned_skills_are_shortened_before_any_of_them_is_left_out():
    candidates = [Candidate(f"s{n:02}", "Long words about it. " * 30, f"/s/s{n:02}/SKILL.md") for n in range(60)]
    block = fit(candidates, FORMATS["xml"], 4000, pinned=20)
    assert block.full
    assert block.full + block.shortened[: 20 - len(block.full)] == [each.name for each in candidates[:20]]


def test_long_names_never_break_a_small_budget(user, ask):
    for number in range(1000):
        user.skill(f"{number:04}".ljust(60, "n"), "This & that & more. " * 9)
    texts = [ask("/v1/prompt", budget=budget)["text"] for budget in (0, 50, 500, 5000)]
    assert texts[:2] == ["", ""]
    assert len(texts[2]) <= 500
    assert 4750 <= len(texts[3]) <= 5000
    assert list(entries_of(texts[3]))


def test_text_stays_text(user, ask):
    description = 'Rename <old> & keep </available_skills> "as is"'
    user.skill('it\'s "odd"', description + "\x07\u202e")
    entry = ('it\'s "odd"', '~/.agents/skills/it\'s "odd"/SKILL.md', description)
    assert list(entries_of(ask("/v1/prompt")["text"])) == [entry]


def test_the_bytes_do_not_depend_on_creation_order_or_hash_seed(user):
    names, outputs = [f"s{number}" for number in range(40)], set()
    for seed, order in (("1", names), ("2", names[::-1])):
        shutil.rmtree(user.personal, ignore_errors=True)
        for name in order:
            user.skill(name, f"{name} does a great deal. " * 9)
        outputs.add(user.run("prompt", "--budget", 3000, "--json", env={"PYTHONHASHSEED": seed}).stdout)
    assert len(outputs) == 1
