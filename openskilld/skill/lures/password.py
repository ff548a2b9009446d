"""Finds a download that comes with its password, which serves only to keep a virus scanner from looking inside."""

import re
from collections.abc import Iterator

_WORD = re.compile(
    r"pass(?:word|phrase|code|wd|wort)?\b|pwd\b|密码|пароль|Пароль|contraseña|senha|mot de passe"
    r"|unzip |7z[az]? [xe] |unrar [xe] "
)
_QUOTED = r"""[`"'“‘*]{1,3}(?P<quoted>[^\s`"'”’*]{1,60})[`"'”’*]"""
_PLAIN = r"""(?P<plain>[^\s`"'*,;)]{1,60})"""
_LINK = r" ?[:=：]| is\b:?| (?:for|to|of) [\w .-]{1,40}?(?::| is\b:?)"
_STATED = re.compile(rf"(?:\*\*)?(?P<link>{_LINK})?(?:\*\*)?\s{{0,9}}(?:{_QUOTED}|{_PLAIN})")
_AS_OPTION = re.compile(r"[^\n]{0,100}?(?<!\S)-(?:P ?|p(?=\S))[\"']?(?P<plain>[^\s`\"']{1,60})")
_INTRODUCED = re.compile(r"(?:with|using|use|enter|\() ?(?:the )?$")
_NO_VALUE = re.compile(
    r"[$<{%\[(-]|your|\.\.\.|(?:the|a|an|and|or|to|in|is|for|from|that|you|not|none|required|optional|when|if|"
    r"prompt\w*|protect\w*|auth\w*|manager|string|str|password|os\..*|process\..*)\W*$"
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
_NAMED = re.compile(
    r"https?://[^\s<>\"'`)\]]+|(?<![\w.-])[\w.-]{1,100}\.(?:zip|rar|7z|exe|dmg|msi|pkg|iso|apk|tgz|tar)\b", re.I
)
_REACH = 300


def password_downloads(text: str) -> Iterator[tuple[int, str]]:
    lower = text.encode(errors="replace").lower().decode()
    for word in _WORD.finditer(lower):
        at = word.start()
        start, end = max(0, at - _REACH), at + _REACH
        if lower[at - 1 : at].isalnum() and word[0].isascii():
            continue
        if (stated := _stated(text, lower, word)) and _FETCHES.search(lower, start, end) and _unlocks(lower, word):
            # What is fetched, and from where, is part of the finding.
            yield at, " ".join([*_NAMED.findall(text, start, at), stated, *_NAMED.findall(text, word.end(), end)])


def _stated(text: str, lower: str, word: re.Match[str]) -> str:
    """The words that give the password, if `word` begins them."""
    at, end = word.span()
    if lower.startswith(("-protected", " protected"), end):
        return text[at : end + 10] if _FILE.search(lower[end : end + 200].partition("\n")[0]) else ""
    if word[0].endswith(" "):
        given = _AS_OPTION.match(text, end)
    elif given := _STATED.match(lower, end):
        introduced = _INTRODUCED.search(lower, max(0, at - 12), at)
        if not (given["link"] or introduced or (given["quoted"] and word[0] != "pass")):
            return ""
    if given is None or _NO_VALUE.match((given["plain"] or given["quoted"]).lower()):
        return ""
    return text[at : given.end()]


def _unlocks(lower: str, word: re.Match[str]) -> bool:
    """Whether the password is that of a file, and not of an account that the text also mentions."""
    at = word.start()
    above, _, before = lower[max(0, at - _REACH) : at].rpartition("\n")
    after, _, below = lower[at : at + _REACH].partition("\n")
    near = before[-60:] + after[:60]
    if _LOGS_IN.search(near):
        return bool(_UNPACKS.search(before[-25:]) and _FILE.search(above + before + after))
    if _FILE.search(before + after):
        return True
    around = f"{above}\n{before}{after}\n{below}"
    if _UNPACKS.search(near):
        return bool(_FILE.search(around)) or "download" in around
    if "download" in before and _RUNS.search(before + after):
        return True
    # On a line of its own, just below or above the file.
    lines = "\n".join([*above.strip().split("\n")[-2:], below.strip().partition("\n")[0]])
    return bool(_LEADS_A_LINE.fullmatch(before) and _FILE.search(lines) and not _LOGS_IN.search(lines))
