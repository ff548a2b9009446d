import json
import tomllib

import pytest
from hypothesis import given, strategies as st

from openskilld.base.errors import OpenskilldError
from openskilld.features.agents.editing.additions import Additions
from openskilld.features.agents.editing.jsonc import Jsonc
from openskilld.features.agents.editing.settings_file import SettingsFile

GROUP = {"hooks": [{"type": "command", "command": "/opt/bin/openskilld hook claude"}]}
THEIRS = {"hooks": [{"type": "command", "command": "echo hello"}]}
ADDITIONS = Additions("/s.json", {"SessionStart": GROUP}, {("skills", "enabled"): False})

words = st.text('ab/*,"{}\\ é\n', max_size=6)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)
settings = st.fixed_dictionaries(
    {},
    optional={
        "hooks": st.fixed_dictionaries({}, optional={"SessionStart": st.lists(st.just(THEIRS), max_size=2)}),
        "skills": st.fixed_dictionaries({}, optional={"enabled": st.booleans(), "other": values}),
        "rest": values,
    },
)


@st.composite
def typed_by_hand(draw):
    """Settings, and a text of them with comments, trailing commas and any spacing."""

    def gap():
        return draw(st.sampled_from(["", "", " ", "\n", "\n\t", ' // a, "note" }\n', "/* a, note ] */"]))

    def write(value):
        if not isinstance(value, dict | list):
            return json.dumps(value)
        if isinstance(value, dict):
            brackets, items = "{}", [f"{json.dumps(key)}{gap()}:{gap()}{write(item)}" for key, item in value.items()]
        else:
            brackets, items = "[]", list(map(write, value))
        trailing = "," if items and draw(st.booleans()) else ""
        return brackets[0] + ",".join(gap() + item + gap() for item in items) + trailing + gap() + brackets[1]

    value = draw(settings)
    text = (gap() + write(value) + gap()).replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    return value, draw(st.sampled_from(["", "\ufeff"])) + text


def stored(receipt):
    return json.loads(json.dumps(receipt))


@given(typed_by_hand())
def test_adding_keeps_the_rest_and_removing_restores_every_byte(case):
    value, text = case
    added, receipt = ADDITIONS.add(text, {})
    groups = value.get("hooks", {}).get("SessionStart", [])
    wanted = {"hooks": {"SessionStart": [*groups, GROUP]}, "skills": value.get("skills", {}) | {"enabled": False}}
    assert SettingsFile("/s.json", added).value == value | wanted
    assert added.count("note") == text.count("note")
    assert "\r\n" not in text or added.count("\n") == added.count("\r\n")
    assert ADDITIONS.add(added, stored(receipt))[0] == added
    assert ADDITIONS.remove(added, stored(receipt)) == text


@given(typed_by_hand())
def test_removing_after_the_user_has_edited_keeps_that_edit(case):
    value, text = case
    added, receipt = ADDITIONS.add(text, {})
    edited = SettingsFile("/s.json", added)
    edited.put(("theme",), "dark")
    removed = ADDITIONS.remove(edited.text, stored(receipt))
    assert SettingsFile("/s.json", removed).value == value | {"theme": "dark"}
    assert removed.count("note") == text.count("note")


@given(st.dictionaries(words, values, max_size=3), st.sampled_from([None, 2, "\t"]))
def test_plain_json_stays_plain(value, indent):
    added, receipt = ADDITIONS.add(json.dumps(value, indent=indent), {})
    assert json.loads(added)["hooks"] == {"SessionStart": [GROUP]}
    assert json.loads(ADDITIONS.remove(f"{added}\n", stored(receipt))) == value


@given(
    typed_by_hand(), st.sets(st.sampled_from(["hooks", "skills", "rest"])), st.dictionaries(words, values, max_size=3)
)
def test_many_keys_are_exchanged_at_once(case, old, new):
    value, text = case
    document = SettingsFile("/s.json", text)
    document.exchange((), old, new)
    assert document.value == {key: each for key, each in value.items() if key not in old} | new


def test_additions_follow_the_indentation_in_use():
    value = {"model": "x", "hooks": {"SessionStart": [THEIRS]}}
    added, _ = ADDITIONS.add(json.dumps(value, indent=4), {})
    assert added == json.dumps(Jsonc().load(added), indent=4)


def test_a_handler_that_the_user_put_in_our_group_stays():
    added, receipt = ADDITIONS.add(None, {})
    edited = Jsonc().put(added, ("hooks", "SessionStart", 0, "hooks", 1), THEIRS["hooks"][0])
    assert json.loads(ADDITIONS.remove(edited, stored(receipt))) == {"hooks": {"SessionStart": [THEIRS]}}


def test_a_value_that_the_user_changed_since_stays():
    added, receipt = ADDITIONS.add("{}", {})
    edited = Jsonc().put(added, ("skills", "enabled"), True)
    assert json.loads(ADDITIONS.remove(edited, stored(receipt))) == {"skills": {"enabled": True}}


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "x" # mine',
        'a = 1\r\n\r\n[tools]\r\nb = "2"\r\n',
        "skills.max_context_tokens = 5\n[x]\n",
        "skills = { max_context_tokens = 5 }\n",
        "[skills]\ninclude_instructions = true # mine\n",
        '[[skills.config]]\nname = "a"\nenabled = false\n[x]\n[skills.bundled]\nenabled = true\n',
    ],
)
def test_toml_in_any_layout(text):
    additions = Additions("/c.toml", values={("skills", "include_instructions"): False})
    value = tomllib.loads(text)
    added, receipt = additions.add(text, {})
    assert tomllib.loads(added) == value | {"skills": value.get("skills", {}) | {"include_instructions": False}}
    assert added.count("# mine") == text.count("# mine")
    assert additions.remove(added, stored(receipt)) == text
    assert tomllib.loads(additions.remove(f"{added}\n[later]\n", stored(receipt))) == value | {"later": {}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"a": 1\n"b": 2}', "line 3"),
        ('{"a": 1', "does not parse"),
        ("{} /* open", "does not parse"),
        ("{,}", "does not parse"),
        ("[]", "does not hold an object"),
        ('{"hooks": []}', "`hooks` is not an object"),
        ('{"hooks": {"SessionStart": "x"}}', "`hooks.SessionStart` is not a list"),
        ('{"a":' * 5000, "nested too deeply"),
    ],
    ids=range(8),
)
def test_what_cannot_be_understood_is_refused(text, cause):
    with pytest.raises(OpenskilldError, match=cause):
        ADDITIONS.add(text, {})
