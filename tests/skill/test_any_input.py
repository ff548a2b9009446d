"""Whatever the bytes, the reader gives a skill whose text is safe to print, or a refusal with a cause."""

from hypothesis import example, given, settings, strategies as st

from openskilld.base.errors import Unreadable
from openskilld.base.text import UNPRINTABLE
from openskilld.skill.parse import parse_skill

PIECES = [
    *("---\n", "\n", "  ", "\t", "\xa0", "\x1b", "- ", "? ", "|\n", "&a ", "*a", "<<: ", "!!", " #", "\\ude00", "\\0"),
    *("name: ", "description: ", "metadata: ", "openclaw: ", "requires: ", "bins: ", "os: ", "skillKey: ", "x"),
    *"{}[]:,\"'“",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
# Found by coverage-guided fuzzing: half of an escaped emoji reached `primary_env`.
@example('metadata: {"clawdbot":{"primaryEnv":"KEY\\ude00"}}')
def test_any_frontmatter_is_loaded_or_refused(front):
    try:
        skill = parse_skill(f"---\n{front}\n---\nBody.".encode(), "folder")
    except Unreadable as refusal:
        assert refusal.cause
        return
    needs = skill.needs
    assert skill.name
    assert skill.description
    shown = (
        skill.name,
        skill.description,
        *map(str, skill.warnings),
        needs.unreadable,
        needs.skill_key,
        needs.primary_env,
    )
    assert not UNPRINTABLE.search("".join((*shown, *needs.bins, *needs.os, *needs.other)))
