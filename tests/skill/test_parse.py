import pytest

from openskilld.base.errors import Unreadable
from openskilld.skill.parse import parse_skill


def parse(front, body="Body."):
    return parse_skill(f"---\n{front}\n---\n{body}\n".encode(), "folder")


@pytest.mark.parametrize(
    ("typed", "description"),
    [
        ("Tidy logs. Use when: disk is full", "Tidy logs. Use when: disk is full"),
        ("Tidy logs. Use when: disk\n  is full", "Tidy logs. Use when: disk is full"),
        ("Tidy logs.\nNote: wraps to the margin: badly", "Tidy logs. Note: wraps to the margin: badly"),
        ("Post to the #ops room", "Post to the #ops room"),
        ("#1 tool for logs", "#1 tool for logs"),
        ("Plain text\n# a comment of its own", "Plain text"),
        ('"Quoted" # a comment', "Quoted"),
        ('"Fast" log search', '"Fast" log search'),
        ('"Fast" and "good"', '"Fast" and "good"'),
        ('"Say "hi" now"', 'Say "hi" now'),
        ("'It's good'", "It's good"),
        (">-\n  over two\n  lines", "over two lines"),
        ("|\n  kept\n\n  apart", "kept apart"),
        ("@mentions people", "@mentions people"),
        ("`ls` for buckets", "`ls` for buckets"),
        ("*Bold* claims", "*Bold* claims"),
        ("!important things", "!important things"),
        ("[TODO: describe]", "[TODO: describe]"),
        ("[beta] does things", "[beta] does things"),
        ('"\\ud83d\\ude00 smile"', "😀 smile"),
        ('"bell\\a and \\e[31mred"', "bell and [31mred"),
        ("raw \x1b control\x80s", "raw control s"),
        ("\x1b[32mgreen\x1b[0m text", "green text"),
        ("整理日志：清理磁盘", "整理日志：清理磁盘"),
        ("x" * 2000, "x" * 2000),
    ],
)
def test_a_description_is_read_as_its_author_meant_it(typed, description):
    skill = parse(f"name: n\ndescription: {typed}\nmetadata:\n  openclaw:\n    requires:\n      bins: [jq]")
    assert (skill.name, skill.description, skill.needs.bins) == ("n", description, ("jq",))


FRONT = "name: n\ndescription: Does it.\nmetadata: {openclaw: {os: [darwin]}}\n"


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (f"---\n{FRONT}---\nBody", None),
        (f"\ufeff---\n{FRONT}---\nBody".replace("\n", "\r\n"), None),
        (f"---\n{FRONT}---\nBody".replace("\n", "\r"), None),
        (f"---  \n{FRONT}---\t\nBody", None),
        (f"---\n{FRONT}---", None),
        (f"---\n{FRONT}---\n".replace("name", "Name").replace("description", "Description"), None),
        (f"\n---\n{FRONT}---\nBody", "first line"),
        (f"# Title\n\n---\n{FRONT}---\nBody", "first line"),
        (f"<!-- licence -->\n---\n{FRONT}---\nBody", "first line"),
        (f"```markdown\n---\n{FRONT}---\nBody\n```", "first line"),
        (f"---\n{FRONT}\n# Title\n\nBody", "no closing"),
        (f"---\n{FRONT}\n# Title\n\nBody text.\n\nMore: of it: here\n\n---\n\nRest", "no closing"),
        (f"{FRONT}---\nBody", "no opening"),
        (f"{FRONT}\nBody", "no opening"),
        (f"---\n{FRONT}argument-hint: [a] [b]\n---\nBody", "line 5"),
        (f"---\n{FRONT}name: n\n---\nBody", "twice"),
        (f"---\n{FRONT}---\nBody".replace("description: ", "description："), "not valid YAML"),
    ],
)
def test_frontmatter_is_found_however_it_was_saved(text, warning):
    skill = parse_skill(text.encode(), "folder")
    assert (skill.name, skill.description, skill.needs.os) == ("n", "Does it.", ("darwin",))
    assert warning in " ".join(map(str, skill.warnings)) if warning else not skill.warnings


def test_without_frontmatter_the_folder_and_first_paragraph_serve():
    skill = parse_skill(b"# Title\n\n![badge](x)\n\nTidies\nlogs.\n\nMore.\n\n---\n\nEnd", "tidy")
    assert (skill.name, skill.description) == ("tidy", "Tidies logs.")
    assert "no frontmatter" in skill.warnings[0].message


def test_an_example_in_the_body_is_not_frontmatter():
    skill = parse_skill(f"# Guide\n\nWrite this:\n\n```\n---\n{FRONT}---\n```\n".encode(), "guide")
    assert (skill.name, skill.needs.os) == ("guide", ())


def test_scalars_stay_as_typed():
    skill = parse("name: off\ndescription: 1.10\nupdated: 2026-13-45\nargument-hint: [file]")
    assert (skill.name, skill.description) == ("off", "1.10")
    assert (skill.frontmatter["updated"], skill.frontmatter["argument-hint"]) == ("2026-13-45", "[file]")


@pytest.mark.parametrize(
    ("when", "joined"), [("the disk is full", "Tidy. Use when: the disk is full"), ("Use if full", "Tidy. Use if full")]
)
def test_when_to_use_joins_the_description(when, joined):
    assert parse(f"description: Tidy.\nwhen_to_use: {when}").description == joined


@pytest.mark.parametrize(("typed", "manual"), [("true", True), ("YES", True), ("off", False), ("ture", True)])
def test_a_doubtful_manual_only_flag_errs_on_the_safe_side(typed, manual):
    assert parse(f"description: d\ndisable_model_invocation: {typed}").manual_only is manual


BOMB = "a: &a [x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 8)}]\n" for old, new in zip("abcdefghij", "bcdefghijk", strict=True)
)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no description"),
        ("---\ndescription: café\n---\n".encode("latin-1"), "UTF-8"),
        ("---\ndescription: d\n---\n".encode("utf-16"), "UTF-8"),
        (f"---\nname: {'n' * 300}\ndescription: d\n---\n".encode(), "256"),
        (f"---\ndescription: d\nx: {'y' * 70_000}\n---\n".encode(), "frontmatter is longer"),
        (f"---\ndescription: d\nx: {'[' * 40}{']' * 40}\n---\n".encode(), "nesting"),
        (f"---\ndescription: d\nx: {'[' * 30_000}\n---\n".encode(), "nesting"),
        (b"---\ndescription: d\nx: &loop [*loop]\n---\n", "nesting"),
        (f"---\n{BOMB}description: d\n---\n".encode(), "aliases"),
        (f"---\nx: &x {'y' * 30_000}\ndescription: [{'*x,' * 5000}]\n---\n".encode(), "aliases"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_loaded_is_refused_with_its_cause(content, cause):
    with pytest.raises(Unreadable, match=cause):
        parse_skill(content, "folder")
