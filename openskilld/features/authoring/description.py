"""Warns of a description that gives an agent too little to choose by."""

import re
from collections.abc import Iterator

from openskilld.features.audit.finding import Finding, warning
from openskilld.skill.model import Skill

PLACEHOLDER = "Say here what this skill does"
FEWEST_WORDS = 5
THOROUGH_WORDS = 12  # a description this long gives an agent enough to match on, however it is phrased

_WORD = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af]{1,2}|\w+")
_SAYS_WHEN = re.compile(r"(?i)\b(?:when(?:ever)?|if|before|after|while|during|trigger\w*|used?|invoke|activates?)\b")
_GENERIC = frozenset(
    """a an and any anything are as assist assistant assists be can do does everything for general help helper helpful
    helps in is it many need needed needs of on or skill some stuff task tasks that the thing things this to tool
    tools use useful user utility various when with work you""".split()  # noqa: SIM905
)


def check_description(skill: Skill, line: int) -> Iterator[Finding]:
    description = skill.description
    words = _WORD.findall(description.lower())
    own = set(words) - _GENERIC - set(_WORD.findall(skill.name.lower()))
    if description.startswith(PLACEHOLDER):
        problem = "is still the placeholder"
    elif skill.manual_only:
        return
    elif len(words) < FEWEST_WORDS or len(own) < 2:
        problem = "says too little for an agent to choose by"
    elif len(words) < THOROUGH_WORDS and description.isascii() and not _SAYS_WHEN.search(description):
        problem = "does not say when to use the skill"
    else:
        return
    yield warning(line, "vague-description", f"the description {problem}; say what it does, then `Use when ...`")
