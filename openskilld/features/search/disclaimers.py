"""Takes out what a skill says that it is not for."""

import re

# Each of these opens with the same letter, which lets `re` skip through a long body quickly.
_REFUSAL = (
    r"not(?<!\wnot)\s+(?:(?:intended|meant|suitable|designed|to\s+be\s+used|be\s+used|used)\s+)?for\b"
    r"|not(?<=do\snot)\s+(?:use|trigger|invoke|activate|load)\b|not(?<=when\snot)\s+to\s+use\b"
    r"|n['’]t(?<=don.t)\s+(?:use|trigger|invoke)\b|never\s+use\b"
)
_UNSPACED_REFUSAL = "不适用|不適用|不用于|不要用于|请勿用于"
_REST_OF_SECTION = r"[^\n]*(?:\n(?!#)[^\n]*)*"
_LIST = r"(?:[ \t*]*\n(?:[ \t]*\n)?(?:[ \t]*(?:[-*+]|\d+\.)[ \t][^\n]*\n?)+)"
_STOP = (
    r"[.!?](?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?=\s|$)|[。！？]|[;,][ ](?=(?:but[ ])?use[ ](?:it|this|when|for|only)\b)"
)
_REST_OF_SENTENCE = rf"(?>(?:(?!{_STOP})(?:[^\n]|\n(?=[ \t]*[a-z])))*)"

_START = re.compile(f"{_REFUSAL}|{_UNSPACED_REFUSAL}")
_SECTION = re.compile(_REST_OF_SECTION)
_ASIDE = re.compile(r"[^)\n]*")
_SENTENCE = re.compile(f"{_REST_OF_SENTENCE}{_LIST}?")
_SHORT_HEADING = 40


def without_disclaimers(text: str) -> str:
    """In lower case. A disclaimer runs to the end of its sentence and any list under it, or of the section it heads."""
    text, kept, position = text.lower(), [], 0
    while start := _START.search(text, position):
        line = text[max(0, start.start() - _SHORT_HEADING) : start.start()].rpartition("\n")[2]
        extent = _SECTION if line.startswith("##") else _ASIDE if line.endswith("(") else _SENTENCE
        rest = extent.match(text, start.end())
        assert rest
        kept.append(text[position : start.start()])
        position = rest.end()
    return " ".join([*kept, text[position:]])
