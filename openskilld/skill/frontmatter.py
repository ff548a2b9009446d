"""Finds a file's frontmatter, wherever its author left it, and reads it forgivingly."""

import re

import yaml
from msgspec import Struct

from openskilld.base.errors import Unreadable
from openskilld.skill.model import ParseWarning, Value
from openskilld.skill.repair import PROSE_KEYS, normal_key, repair
from openskilld.skill.strict_yaml import Malformed, Reader, combine, compose

MAX_FRONTMATTER = 64 * 1024

_OUR_KEY = r"(?i:name|description|metadata)[ \t]*:"
_OPENING = re.compile(
    rf"""(?P<indent>[ \t]*)-{{3,}}[ \t]*\n
    |(?:```\w*\n)?(?:(?!```)[^\n]*\n){{0,12}}?-{{3,}}[ \t]*\n(?=\n*(?:[a-z][\w-]*:.*\n){{0,8}}?{_OUR_KEY})
    |\s*+-{{3,}}[ \t]*\n(?=[a-z][\w-]*:)
    |(?P<bare>(?:(?:\#[^\n]*|```ya?ml|[ \t]*)\n){{0,12}}(?=(?:name|description)[ \t]*:))""",
    re.VERBOSE,
)
_CLOSING = re.compile(r"\n([ \t]*)(?:-{3,}|\.\.\.)[ \t]*(?:\n|\Z)")
_CONTINUES = re.compile(r"[ \t]|[a-z_][\w.-]*[ \t]*:")
_KEY_THAT_MATTERS = re.compile(r"^(?:name|description|metadata|requires|disable-model-invocation):", re.M)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_NOT_YAML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_SUSPECT_KEY = re.compile(r"[{,]\s*+(?:\w++:[^\s/]|[“‘])|\n *+\xa0")


class Document(Struct):
    fields: dict[str, Value]  # keys as typed
    body: str
    warnings: list[ParseWarning]
    has_frontmatter: bool = True


def decode(content: bytes) -> str:
    """UTF-8 text with no byte-order mark and with `\\n` line ends."""
    try:
        text = content.removeprefix(b"\xef\xbb\xbf").decode()
    except UnicodeDecodeError as error:
        cause = f"the encoding is not UTF-8 (byte 0x{error.object[error.start]:02x}); save the file as UTF-8"
        raise Unreadable(cause, content.count(b"\n", 0, error.start) + 1) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_document(text: str) -> Document:
    opening = _OPENING.match(text)
    if opening is None:
        return Document({}, text, [], has_frontmatter=False)
    start = opening.end()
    first_line = text.count("\n", 0, start) + 1
    warnings = []
    if opening["bare"] is not None:
        warnings.append(ParseWarning("the frontmatter has no opening `---`", first_line))
    elif first_line > 2:
        warnings.append(ParseWarning("the opening `---` should be the first line", first_line - 1))
    closing = next((m for m in _CLOSING.finditer(text, max(start - 1, 0)) if m[1] in ("", opening["indent"])), None)
    end, body_start = (closing.start() + 1, closing.end()) if closing else (len(text), len(text))
    front = text[start:end]
    if closing and len(front) <= MAX_FRONTMATTER:
        try:
            return Document(_read_yaml(front, first_line, warnings), text[body_start:], warnings)
        except Malformed:
            pass
    # The next `---` may be a rule in the body, but never cut off a key that changes what the skill is.
    plain = _plain_length(front)
    if front[plain:].strip() and not (closing and _KEY_THAT_MATTERS.search(front, plain)):
        front, body_start, closing = front[:plain], start + plain, None
    if closing is None:
        warnings.append(ParseWarning("the frontmatter has no closing `---`", first_line + front.count("\n")))
    if len(front) > MAX_FRONTMATTER:
        raise Unreadable(f"the frontmatter is longer than the limit of {MAX_FRONTMATTER:,} characters", first_line)
    return Document(read_fields(front, first_line, warnings), text[body_start:], warnings)


def read_fields(front: str, first_line: int, warnings: list[ParseWarning]) -> dict[str, Value]:
    try:
        return _read_yaml(front, first_line, warnings)
    except Malformed as error:
        warnings.append(ParseWarning(f"not valid YAML ({error.cause}); read as typed", error.line))
        return repair(_without_controls(front), Reader(first_line, lambda key, line: None))


def _without_controls(front: str) -> str:
    return _NOT_YAML.sub(" ", _COLOUR_CODE.sub("", front))


def _plain_length(front: str) -> int:
    """How much of `front` is keys and values: up to a gap that headings or prose follow."""
    length = offset = 0
    gap = False
    for line in front[: MAX_FRONTMATTER * 2].split("\n"):
        offset += len(line) + 1
        if not line.strip() or line.startswith("#"):
            gap = True
        elif line.startswith("```") or (gap and not _CONTINUES.match(line)):
            break
        else:
            length, gap = offset, False
    return min(length, len(front))


def _read_yaml(front: str, first_line: int, warnings: list[ParseWarning]) -> dict[str, Value]:
    if not front.isascii():
        front = _without_controls(front)
    node = compose(front, first_line)
    if node is None:
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise Malformed("expected `key: value` lines", first_line)
    repeats: list[ParseWarning] = []
    reader = Reader(first_line, lambda key, line: repeats.append(ParseWarning(f"`{key}` is given twice", line)))
    fields = reader.value(node)
    assert isinstance(fields, dict)
    if ("{" in front or not front.isascii()) and (suspect := _SUSPECT_KEY.search(front)) and _has_misread_key(fields):
        # YAML accepts `{os:"darwin"}`, curly quotes and no-break spaces, but as odd keys that would lose a gate.
        raise Malformed("odd spacing or quotes around a key", first_line + front.count("\n", 0, suspect.end()))
    prose = {key.value: (key, item) for key, item in node.value if normal_key(key.value) in PROSE_KEYS}
    for key, item in prose.values():
        if typed := _as_typed(front, key, item):
            fields[key.value] = typed
    warnings += dict.fromkeys(repeats[:10])
    return fields


def _has_misread_key(value: Value) -> bool:
    if isinstance(value, dict):
        return any(
            (":" in key and not item) or key.startswith(("“", "‘", "\xa0")) or _has_misread_key(item)
            for key, item in value.items()
        )
    return isinstance(value, list) and any(map(_has_misread_key, value))


def _as_typed(front: str, key: yaml.Node, item: yaml.Node) -> str:
    """Prose that YAML accepted but took for something else: a comment, a tag or a collection."""
    if isinstance(item, yaml.ScalarNode):
        if item.style or not (item.tag or ("#" in front and key.value != "name")):
            return ""
    elif not getattr(item, "flow_style", False) or normal_key(key.value) == "when-to-use":
        return ""
    lines = front.split("\n")[key.start_mark.line : item.end_mark.line + 1]
    typed = "\n".join(lines).partition(":")[2].strip()
    return "" if typed.startswith(("!!", "&", "*")) else typed


def normalised(fields: dict[str, Value]) -> dict[str, Value]:
    """`fields` with one spelling of each key."""
    result: dict[str, Value] = {}
    for key, value in fields.items():
        key = normal_key(key)
        result[key] = combine(result[key], value) if key in result else value
    return result
