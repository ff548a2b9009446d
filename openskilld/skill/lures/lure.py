"""One place where a rule matched."""

from msgspec import Struct

RULES = {
    "encoded-command": "runs encoded text as a program",
    "password-download": "has you fetch an executable or archive with a password",
    "bare-ip-script": "runs a script from a bare IP address",
    "hidden-text": "hides text in invisible tag characters",
}


class Lure(Struct, frozen=True):
    rule: str
    line: int
    excerpt: str  # for the user to read, and never for a model
    mark: str  # a hash of what matched, which an approval is tied to

    def __str__(self) -> str:
        return f"line {self.line} {RULES[self.rule]}"
