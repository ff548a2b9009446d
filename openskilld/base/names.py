"""When two names are the same."""

import re
import unicodedata

# Characters that take no room on a screen.
_INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]"
)
# Cyrillic and Greek letters that are drawn like Latin ones, and the other dashes.
_LOOK_ALIKES = str.maketrans("аеорсухіјѕԁһονι‐‑‒–—−", "aeopcyxijsdhovi------")


def normal_name(name: str) -> str:
    """The one spelling of a name that file systems and editors store in two ways. This is a skill's identity."""
    return unicodedata.normalize("NFC", name)


def name_key(name: str) -> str:
    """Equal for names that a person would take for each other. Use it to find or to refuse, never to grant."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", _INVISIBLE.sub("", name)).casefold().translate(_LOOK_ALIKES).strip()
    return name.lower().replace(" ", "-").replace("_", "-")
