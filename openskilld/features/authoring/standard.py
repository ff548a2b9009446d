"""The rules of the Agent Skills standard, read with no repairs."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache

import yaml
from msgspec import Struct

from openskilld.base.errors import Unreadable
from openskilld.features.audit.finding import Finding, error, warning
from openskilld.skill.model import Value
from openskilld.skill.strict_yaml import Malformed, Reader, compose

LONGEST = {"name": 64, "description": 1024, "compatibility": 500}
STANDARD_KEYS = frozenset((*LONGEST, "license", "allowed-tools", "metadata"))
# Read by Claude Code or OpenClaw.
VENDOR_KEYS = frozenset(
    """agent argument-hint arguments background context disable-model-invocation disallowed-tools effort hooks
    model paths shell user-invocable when_to_use command-dispatch command-tool command-arg-mode command_dispatch
    command_tool command_arg_mode emoji homepage""".split()  # noqa: SIM905
)

_OPENING = re.compile(r"---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)


class Frontmatter(Struct):
    fields: dict[str, Value] = {}
    lines: dict[str, int] = {}  # where each key first stands, nested ones after the rest
    findings: list[Finding] = []

    def line(self, *keys: str) -> int:
        return next((self.lines[key] for key in keys if key in self.lines), 1)


def read_strictly(text: str) -> Frontmatter:
    """Raises `Unreadable`."""
    if not (opening := _OPENING.match(text)):
        raise Unreadable("the first line must be `---`, with `name` and `description` below it", 1)
    if not (closing := _CLOSING.search(text, opening.end())):
        raise Unreadable("the frontmatter has no closing `---`", 1)
    source = text[opening.end() : closing.start()]
    front = Frontmatter()
    reader = Reader(2, lambda key, line: front.findings.append(error(line, "yaml", f"`{key}` is given twice")))
    try:
        node = compose(source, reader.first_line)
        fields = reader.value(node) if node else {}
    except Malformed as problem:
        # A quote left open is noticed only at the end.
        line = min(problem.line, source.count("\n") + 1)
        raise Unreadable(f"not valid YAML ({problem.cause}); put text with `: ` or brackets in quotes", line) from None
    if not isinstance(fields, dict):
        raise Unreadable("the frontmatter must be `key: value` lines", reader.first_line)
    front.fields = fields
    mappings = [node] if node else []
    for mapping in mappings:
        for key, item in mapping.value:
            front.lines.setdefault(key.value, reader.line(key))
            if isinstance(item, yaml.MappingNode):
                mappings.append(item)
            elif mapping is node and key.value == "description" and _is_cut_by_comment(source, item):
                message = "other loaders end the description at ` #`; put it in quotes"
                front.findings.append(warning(reader.line(key), "yaml", message))
    return front


def _is_cut_by_comment(source: str, item: yaml.Node) -> bool:
    return not getattr(item, "style", "|") and source[item.end_mark.index :].lstrip(" \t").startswith("#")


def check_standard(front: Frontmatter, folder_name: str) -> Iterator[Finding]:
    for key in front.fields:
        if key not in STANDARD_KEYS and key not in VENDOR_KEYS:
            yield error(front.line(key), "unknown-key", f"`{key}` is not a known key.{_advice_on(key)}")
    for key, longest in LONGEST.items():
        value, line = front.fields.get(key, ""), front.line(key)
        if not isinstance(value, str):
            yield error(line, key, f"`{key}` must be text; put it in quotes")
        elif not value.strip() and key != "compatibility":
            yield error(line, key, f"`{key}` is required")
        elif key == "name":
            yield from (error(line, key, problem) for problem in name_problems(value.strip(), folder_name))
        elif len(value) > longest:
            yield error(line, key, f"`{key}` has {len(value):,} characters; the most is {longest:,}")


@cache
def _advice_on(key: str) -> str:
    likely = get_close_matches(key[:100].lower(), sorted(STANDARD_KEYS | VENDOR_KEYS), n=1, cutoff=0.85)
    return f" Did you mean `{likely[0]}`?" if likely else " Move it under `metadata`."


def name_problems(name: str, folder_name: str) -> Iterator[str]:
    name, folder_name = (unicodedata.normalize("NFKC", each) for each in (name, folder_name))
    if len(name) > LONGEST["name"]:
        yield f"the name has {len(name):,} characters; the most is {LONGEST['name']}"
    if name != name.lower() or not all(word.isalnum() for word in name.split("-")):
        yield f"the name {name[:80]!r} must be lower-case letters and digits, with single hyphens between them"
    if name != folder_name:
        yield f"the name {name[:80]!r} must be the same as its folder's, {folder_name!r}"
