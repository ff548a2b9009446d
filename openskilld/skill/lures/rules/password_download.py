"""Finds a download that comes with its password, which serves only to keep a virus scanner from looking inside."""

import re
from collections.abc import Iterator

_WORD = re.compile(
    r"pass(?:word|phrase|code|wd|wort)?\b|pwd?\b|密码|пароль|Пароль|contraseña|senha|mot de passe"
    r"|unzip |7z[az]? [xe] |unrar [xe] "
)
_QUOTED = r"""[`"'“‘*]{1,3}(?P<quoted>[^\s`"'”’*]{1,60})[`"'”’*]"""
_PLAIN = r"""(?P<plain>[^\s`"'*,;)]{1,60})"""
_LINK = r" ?[:=：]| is\b:?|,? (?:enter|type|use)\b:?| (?:for|to|of) [\w .-]{1,40}?(?::| is\b:?)"
_STATED = re.compile(rf"(?:\*\*)?(?P<link>{_LINK})?(?:\*\*)?\s{{0,9}}(?:{_QUOTED}|{_PLAIN})")
_AS_OPTION = re.compile(r"[^\n]{0,100}?(?<!\S)-(?:P ?|p(?=\S))[\"']?(?P<plain>[^\s`\"']{1,60})")
_INTRODUCED = re.compile(r"(?:with|using|use|enter|\() ?(?:the )?$")
_AFTER_A_WORD = re.compile(r"\w(?<!zip)(?<!rar)(?<!archive) $")
_NO_VALUE = re.compile(
    r"[$<{%\[(-]|your|\.\.\.|(?:the|a|an|and|or|to|in|is|for|from|that|you|not|none|required|optional|when|if|"
    r"prompt\w*|protect\w*|auth\w*|manager|string|str|os\..*|process\..*)\W*$"
)
_FILE = re.compile(r"\.(?:zip|rar|7z|exe|dmg|msi|pkg|iso|apk|appimage|tgz|tar)\b(?!\.(?!gz|xz|bz2)\w|\()")
_FETCHES = re.compile(r"download|\b(?:fetch|get|grab|curl|wget|iwr)\b|https?://|下载|качай|descarg|baix|télécharg")
_UNPACKS = re.compile(
    r"extract|unzip|unpack|unrar|decompress|archive|\b(?:zip|rar|7z)\b(?<!\.zip)(?<!\.rar)|解压|архив"
)
_RUNS = re.compile(r"\b(?:executable|installer|binary)\b")
_LOGS_IN = re.compile(
    r"\buser(?:name)?\b|\blog ?[io]n\b|\bsign[ -]?in\b|account|database|credential|default|wi-?fi|keystore"
)
_LEADS_A_LINE = re.compile(r"[\W\d]*(?:the )?")
_IN_BRACKETS_AFTER = re.compile(r"\W{0,4}\(\W{0,3}")
_URL = re.compile(r"https?://[^\s<>\"'`)\]]+")
_FILE_NAME = re.compile(rf"(?<![\w./-])[\w.-]{{1,100}}?{_FILE.pattern}", re.I)
_REACH = 500


def matches(text: str) -> Iterator[tuple[int, str]]:
    lower = text.encode(errors="replace").lower().decode()
    for word in _WORD.finditer(lower):
        at = word.start()
        start, end = max(0, at - _REACH), at + _REACH
        if word[0].isascii() and (lower[at - 1 : at].isalnum() or lower.endswith(("--", "_"), 0, at)):
            continue
        if (stated := _stated(text, lower, word)) and _FETCHES.search(lower, start, end) and _unlocks(lower, word):
            yield at, " ".join([*_fetched(text[start:at], -1), stated, *_fetched(text[word.end() : end], 0)])


def _fetched(text: str, own_line: int) -> Iterator[str]:
    """What is fetched, and from where, is part of the finding. Other links nearby are not."""
    for line in (lines := text.split("\n")):
        if line is lines[own_line] or _FILE.search(lower := line.lower()) or "download" in lower:
            yield from (*_FILE_NAME.findall(line), *_URL.findall(line))


def _stated(text: str, lower: str, word: re.Match[str]) -> str:
    """The words that give the password, if `word` begins them."""
    at, end = word.span()
    before = lower[max(0, at - 100) : at].rpartition("\n")[2]
    if lower.startswith(("-protected", " protected"), end):
        is_fetched = _FETCHES.search(before) and _FILE.search(lower[end : end + 200].partition("\n")[0])
        return text[at : end + 10] if is_fetched else ""
    if word[0].endswith(" "):
        given = _AS_OPTION.match(text, end)
    elif given := _STATED.match(lower, end):
        introduced, value = _INTRODUCED.search(before[-12:]), given["quoted"] or given["plain"]
        # `pass` is mostly a verb, or a round of some work.
        if word[0] == "pass" and not (introduced or (given["link"] and not _AFTER_A_WORD.search(before[-12:]))):
            return ""
        if not (given["link"] or introduced or given["quoted"] or any(map(str.isdigit, value))):
            return ""
    if given is None or _NO_VALUE.match((given["plain"] or given["quoted"]).lower()):
        return ""
    return text[at : given.end()]


def _unlocks(lower: str, word: re.Match[str]) -> bool:
    """Whether the password is that of a file, and not of an account that the text also mentions."""
    at = word.start()
    above, _, before = lower[max(0, at - _REACH) : at].rpartition("\n")
    after, _, below = lower[at : at + _REACH].partition("\n")
    files, near = list(_FILE.finditer(before)), before[-60:] + after[:60]
    if files and _IN_BRACKETS_AFTER.fullmatch(before, files[-1].end()):
        return True
    if _LOGS_IN.search(near):
        return bool(_UNPACKS.search(before[-25:]) and _FILE.search(above + before + after))
    if files or (_FILE.search(after) and (_URL.search(after) or after.startswith("password-protected"))):
        return True
    if _UNPACKS.search(near):
        return bool(_FILE.search(around := f"{above}\n{before}{after}\n{below}")) or "download" in around
    if "download" in before and _RUNS.search(before + after):
        return True
    # On a line of its own: next to the file, or in the step that unpacks it.
    lines = "\n".join([*above.strip().split("\n")[-2:], below.strip().partition("\n")[0]])
    if not _LEADS_A_LINE.fullmatch(before) or _LOGS_IN.search(lines):
        return False
    is_unpacked = _UNPACKS.search(above[-200:]) and "```" not in above[-200:].rpartition("extract")[2]
    return bool(_FILE.search(lines) or (is_unpacked and (_FILE.search(above) or "download" in above)))
