"""Makes other people's text safe to put on one line of a prompt, a log or a terminal."""

import re
from collections.abc import Iterable, Iterator

# Controls, lone surrogates, direction overrides, invisible tag characters and what XML forbids.
UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_QUERY = re.compile(r"(://(?>(?:(?!://)[^\s?#])*)[?#])([^\s\"'<>`]+)")
# Any other parameter may be a token, under whatever name its server likes.
_PARAMETER = re.compile(r"(?i)(?<![^&;#])(?!(?:v|version|os|arch|platform|ref|raw|format|download)=)([^&;#=]*+=)[^&#]+")


def one_line(text: str) -> str:
    """`text` with each run of white space folded to one space and nothing unprintable left."""
    folded = " ".join(text.split())
    return folded if folded.isprintable() else " ".join(UNPRINTABLE.sub("", folded).split())


def printable(text: str) -> str:
    """`text` with unprintable characters spelt as escapes, for paths and other text that must stay exact."""
    return text if text.isprintable() else UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def without_credentials(text: str) -> str:
    """`text` with no user name, password or token in any URL."""
    return _QUERY.sub(lambda url: url[1] + _PARAMETER.sub(r"\1***", url[2]), _CREDENTIALS.sub("", text))


def with_lines(text: str, found: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Turns offsets in `text` into line numbers, in one pass."""
    line, counted = 1, 0
    for offset, item in sorted(found):
        line, counted = line + text.count("\n", counted, offset), offset
        yield line, item


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: list[str], shown: int = 3) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more
