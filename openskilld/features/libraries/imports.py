"""
Finds what a script imports, without running it.

Both readers blank out comments and strings, and then look only at import statements and what encloses them. Unlike a
full parser, that takes in fragments from code blocks and syntax newer than our own Python's, and is quick enough to
read a whole library for `list`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Import(NamedTuple):
    name: str  # Python's dotted name, or an npm package
    line: int
    optional: bool  # the script starts without it
    lazy: bool = False  # written `lazy import`, which puts it off but needs it all the same


_PYTHON_TEXT = re.compile(
    r"""#[^\n]*|\"\"\"[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*(?:\"\"\")?|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*(?:''')?"""
    r"""|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?""",
    re.DOTALL,
)
_FROM = re.compile(r"from\s+(\w[\w.]*)\s+import\b(.*)")
_NAME = re.compile(r"\s*([^\W\d][\w.]*)(?:\s+as\s+\w+)?\s*$")
_HEADER = re.compile(r"(?:async\s+)?(def|class|try|except|finally|if|elif|else|for|while|with|match|case)\b")
_GIVES_UP = re.compile(r"raise\b|(?:sys\.|os\._)?exit\(")
_ALWAYS_RUN = re.compile(r"class\b|with\b|finally\b|if\s+__name__\s*==")


def python_imports(source: str) -> list[Import]:
    """`from a import b` gives `a.b`, which may be a module. Relative imports are left out."""
    code = _PYTHON_TEXT.sub(lambda text: "" if text[0][0] == "#" else "\\\n" * text[0].count("\n") + "_", source)
    found: list[Import] = []
    blocks: list[tuple[int, str, int]] = []  # those that are open: indent, header, and the imports before it
    tried: dict[int, range] = {}  # by indent, the imports that the latest `try` there ran directly
    for number, indent, statement in _statements(code[: _end_of_interest(code)]):
        while blocks and blocks[-1][0] >= indent:
            level, header, before = blocks.pop()
            if header.startswith("try"):
                tried[level] = range(before, len(found))
        if _HEADER.match(statement):
            header, _, statement = statement.partition(":")
            blocks.append((indent, header, len(found)))
        for part in map(str.strip, statement.split(";")):
            if part.startswith(("import", "from", "lazy ")):
                optional = not all(_ALWAYS_RUN.match(header) for _, header, _ in blocks)
                plain = part.removeprefix("lazy ").lstrip()
                found += [Import(name, number, optional, plain != part) for name in _imported(plain)]
            elif _GIVES_UP.match(part) and len(blocks) == 1 and blocks[0][1].startswith("except"):
                # `except ImportError: sys.exit("pip install ...")` only words the error.
                for index in tried.pop(blocks[0][0], ()):
                    found[index] = found[index]._replace(optional=False)
    return found


def _end_of_interest(code: str) -> int:
    """Most of a script comes after its last import. That import's `except` is within a few lines."""
    return code.rfind("import") + 2000 if "import" in code else 0


def _statements(code: str) -> Iterator[tuple[int, int, str]]:
    """Each logical line's number, indent and text."""
    depth, first, indent = 0, 0, 0
    parts: list[str] = []
    for number, line in enumerate(code.split("\n"), 1):
        if not (text := line.strip()):
            continue
        # No expression holds an import, so one also ends a bracket that a fragment left open.
        if not parts or text.startswith("import ") or (text.startswith("from ") and " import " in text):
            depth, first, indent, parts = 0, number, len(line) - len(line.lstrip()), []
        parts.append(text.removesuffix("\\"))
        depth += text.count("(") + text.count("[") + text.count("{")
        depth -= text.count(")") + text.count("]") + text.count("}")
        if depth <= 0 and not text.endswith("\\"):
            yield first, indent, " ".join(parts)
            parts = []


def _imported(statement: str) -> list[str]:
    if match := _FROM.match(statement):
        names = filter(None, map(_NAME.match, match[2].strip("() ").split(",")))
        return [f"{match[1]}.{name[1]}" for name in names] or [match[1]]
    listed = statement[7:].split(",") if statement.startswith(("import ", "import\t")) else []
    return [name[1] for name in map(_NAME.match, listed) if name]


_NODE_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|`[^`\\]*(?:\\.[^`\\]*)*`?"""
    r"""|(?P<typed>\b(?:import|export)\s+type\s[^;'"]{0,2000}['"][^\n]*)"""
    r"""|(?<![\w.$])(?:(?P<static>from|import)\s{0,9}|(?:require|import)\s{0,9}\(\s{0,99})['"](?P<name>[^'"\n]{1,214})['"]"""
    r"""|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?"""
    # A slash where a value is due opens a regular expression, which may hold quotes and braces.
    r"""|[(=,:!&|?] ?/(?![/*])(?:\\[^\n]|\[[^\]\n]{0,200}\]|[^/\\\n\[]){1,500}/"""
    r"""|(?P<open>\{|=>(?!\s*\{))|(?P<close>\})|(?P<end>\n)""",
    re.DOTALL,
)
_NODE_PACKAGE = re.compile(r"((?:@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*)(?:/|$)", re.ASCII)
_NODE_BUILT_IN = frozenset(
    """assert async_hooks buffer bun child_process cluster console constants crypto dgram diagnostics_channel dns domain
    events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream
    string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib""".split()  # noqa: SIM905
)


def node_imports(source: str) -> list[Import]:
    """The packages that JavaScript or TypeScript asks for. A `require` or `import()` within braces is optional."""
    found, depth, in_arrow, line = [], 0, False, 1
    for token in _NODE_TOKEN.finditer(source):
        if token["name"] and (package := _NODE_PACKAGE.match(token["name"])) and package[1] not in _NODE_BUILT_IN:
            found.append(Import(package[1], line, not token["static"] and (depth > 0 or in_arrow)))
        in_arrow = token["open"] == "=>" or (in_arrow and not token["end"])
        depth = max(0, depth + (token["open"] == "{") - bool(token["close"]))
        line += token[0].count("\n")
    return found
