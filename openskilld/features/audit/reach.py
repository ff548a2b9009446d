"""Finds the hosts, credential files and variables that some text names. What a program puts together is missed."""

import re
from collections.abc import Iterator

from openskilld.base.text import with_lines
from openskilld.features.audit.finding import Finding, note

# Each pattern opens with plain characters, which the engine finds quickly.
_HOST = r"((?:[a-z0-9-]{1,63}\.){1,9}(?:[a-z0-9-]{2,63}|\d)|localhost|\[[0-9a-f:]{2,39}\])"
_URL = re.compile(rf"://(?:[^/\s@]{{1,200}}@)?{_HOST}")
_WITHOUT_SCHEME = [
    re.compile(rf"{opening}{_HOST}(?={closing})")
    for opening, closing in (
        (r"curl (?:-\w{1,9} ){0,5}[\"']?", "[/:]"),
        (r"wget (?:-[\w-]{1,9} ){0,5}[\"']?", "[/:]"),
        (r"ssh \w{1,40}@", r"\b"),
        (r"git@", ":"),
        (r"/dev/tcp/", "/"),
        (r"connect(?:ion)?\(\(?[\"']", "[\"':]"),
        (r"host(?:name)? ?[:=] ?[\"']", "[\"':]"),
    )
]
_NAMESPACES = ("www.w3.org", "schemas.openxmlformats.org", "schemas.microsoft.com", "purl.org", "json-schema.org")
_CREDENTIALS = (
    re.compile(
        r"""\.(?<![\w)\]?]\.)(?:ssh|aws|gnupg|azure|kube|docker/config\.json|netrc|npmrc|pypirc|git-credentials|pgpass
        |password-store|env|cargo/credentials|config/(?:gh|gcloud|op|solana|openskilld)|claude/\.credentials
        |codex/auth|(?:openclaw|clawdbot|moltbot)/(?:credentials|(?:openclaw|clawdbot|moltbot)\.json))\b[\w./-]{0,60}""",
        re.VERBOSE,
    ),
    *map(re.compile, (r"id_(?:rsa|ed25519|ecdsa)\b", r"/etc/shadow\b", r"wallet\.dat\b", r"cookies\.sqlite\b")),
    *map(re.compile, (r"login\.keychain\b", r"find-(?:generic|internet)-password\b", r"/login data\b")),
    *map(re.compile, (r"credentials\.json\b", r"logins\.json\b")),
)
_NAME = r"([A-Za-z_]\w{0,99})"
_READS_VARIABLE = [
    re.compile(rf"env(?:iron(?:\.get)?|\.get|::var)?[(\[] ?[\"']{_NAME}[\"']"),
    re.compile(rf"ENV(?:\.fetch)?[(\[{{] ?[\"']{_NAME}[\"']"),
    re.compile(rf"process\.env\.{_NAME}"),
    re.compile(rf"\$env:{_NAME}"),
]
_SHELL_VARIABLE = re.compile(r"\$\{?([A-Z][A-Z0-9_]{2,99})\b")
_ASSIGNED = re.compile(r"(?<!\w)([A-Z][A-Z0-9_]{2,99})=(?!\"?\$\{?\1\b)")
_ORDINARY = re.compile(
    r"HOME|PATH|PWD|OLDPWD|USER|SHELL|TMPDIR|RANDOM|OSTYPE|BASH_\w+|ARGUMENTS|CLAUDE_\w+_(?:DIR|ROOT)"
)


def check_reach(text: str, *, is_prose: bool, is_shell: bool) -> Iterator[Finding]:
    """Each name once, at its first line. In prose, a Markdown link is for reading and counts as a `link`."""
    lower = text.encode(errors="replace").lower().decode()
    first: dict[tuple[str, str], int] = {}
    for url in _URL.finditer(lower):
        is_link = is_prose and lower.endswith(("](http", "](https"), 0, url.start())
        if url[1] not in _NAMESPACES:
            first.setdefault(("link" if is_link else "host", url[1]), url.start())
    for rule, patterns, searched in (("host", _WITHOUT_SCHEME, lower), ("variable", _READS_VARIABLE, text)):
        for found in (found for pattern in patterns for found in pattern.finditer(searched)):
            first.setdefault((rule, found[1]), found.start())
    for found in (found for pattern in _CREDENTIALS for found in pattern.finditer(lower)):
        if not lower.endswith(".ssh/", 0, found.start()) and not found[0].startswith(".env.example"):
            first.setdefault(("credential", text[found.start() : found.end()].rstrip(".")), found.start())
    if (is_prose or is_shell) and (variables := list(_SHELL_VARIABLE.finditer(text))):
        # Prose shows the user how to set what the skill then reads.
        own = set(_ASSIGNED.findall(text)) if is_shell else ()
        for found in variables:
            if found[1] not in own:
                first.setdefault(("variable", found[1]), found.start())
    named = ((at, f"{rule} {name}") for (rule, name), at in first.items() if not _ORDINARY.fullmatch(name))
    for line, both in with_lines(text, named):
        yield note(line, *both.split(" ", 1))
