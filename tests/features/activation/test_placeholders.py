import pytest
from hypothesis import given, strategies as st

from openskilld.base.errors import OpenskilldError
from openskilld.features.activation.placeholders import fill, join_arguments, split_arguments

RAW = """one "two words" '$0'"""
WHOLE = f"\n\nARGUMENTS: {RAW}"
TRICKY = st.text("ab 0\t\n'\"\\$é#")


@pytest.mark.parametrize(
    ("body", "filled"),
    [
        ("$ARGUMENTS", RAW),
        ("$0|$1|$2|$3", "one|two words|$0|$3"),
        ("$ARGUMENTS[1]|$ARGUMENTS[7]", f"two words|$ARGUMENTS[7]{WHOLE}"),
        ("$first|$first-name|$fourth|$firstly|$first[0]", f"one|two words||$firstly|$first[0]{WHOLE}"),
        (r"$0 \$1 \$ARGUMENTS \$first \$HOME \\$1", r"one $1 $ARGUMENTS $first \$HOME \\two words" + WHOLE),
        (r"$0. $1x $01 $1.50 $1,000 \$1.50 ${1}", "one. $1x $01 $1.50 $1,000 $1.50 ${1}" + WHOLE),
        ("$0 {baseDir}/run.sh ${CLAUDE_OTHER}", "one /$1/run.sh ${CLAUDE_OTHER}" + WHOLE),
        ("$fourth", WHOLE),
        ("=SUM($C$2:$AB$1) $ARGUMENTS", f"=SUM($C$2:$AB$1) {RAW}"),
        ("No placeholder.", f"No placeholder.\n\nARGUMENTS: {RAW}"),
        ("Only $5 {baseDir}", f"Only $5 /$1\n\nARGUMENTS: {RAW}"),
    ],
)
def test_placeholders_are_filled(body, filled):
    assert fill(body, RAW, ["first", "first-name", "third", "fourth"], {"{baseDir}": "/$1"}) == filled


def test_without_arguments_nothing_is_appended_and_scripts_keep_their_positions():
    assert fill("[$ARGUMENTS] awk '{print $1}'", "", [], {}) == "[] awk '{print $1}'"


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        ("don't stop", ["don't", "stop"]),
        (r'a\ b "" C:\dir\f', ["a b", "", r"C:\dir\f"]),
        ("a | $HOME #1\n*.py", ["a", "|", "$HOME", "#1", "*.py"]),
        (r'--say="a \"b\""', ['--say=a "b"']),
    ],
)
def test_arguments_split_as_typed(raw, words):
    assert split_arguments(raw) == words


@given(st.lists(TRICKY))
def test_joined_words_split_back(words):
    assert split_arguments(join_arguments(words).strip()) == words


@given(st.lists(st.sampled_from(["$0", "$ARGUMENTS", "{baseDir}", "\\$1", "$who", "\\g<0>", " "])).map("".join))
def test_a_value_is_never_expanded_again(value):
    assert fill("<$ARGUMENTS>", value, ["who"], {"{baseDir}": "/base"}) == f"<{value}>"


def test_a_body_cannot_multiply_an_argument_without_bound():
    with pytest.raises(OpenskilldError, match="limit"):
        fill("$ARGUMENTS " * 90_000, "x" * 900_000, [], {})


@pytest.mark.parametrize("body", ["=SUM($C$2:$C$4)", "awk '{print $1}'", "It costs $2 a month.", "s/(a)/$1/"])
def test_a_skill_that_takes_no_arguments_keeps_its_numbers(user, ask, body):
    user.skill("sheet", body=body)
    assert ask("/v1/dispatch", text="/sheet add up the costs")["body"] == f"{body}\n\nARGUMENTS: add up the costs"


@pytest.mark.parametrize("extra", ["argument-hint: '[issue]'", "arguments: [issue]"])
def test_a_skill_that_declares_arguments_gets_numbers_filled_and_loses_no_word(user, ask, extra):
    user.skill("fix", extra=extra, body="Fix $0.")
    assert ask("/v1/dispatch", text="/fix 12")["body"] == "Fix 12."
    assert ask("/v1/dispatch", text="/fix 12 gently")["body"] == "Fix 12.\n\nARGUMENTS: 12 gently"
