"""The one error that reaches users: a code for programs, and a message with the cause and the next step."""

TYPE_CHECKING = False  # `typing` costs the command line milliseconds that it does not need to spend
if TYPE_CHECKING:
    from collections.abc import Iterable


class OpenskilldError(Exception):
    """`status` is the HTTP status; the command line exits 2 for a bad request and 1 for the rest."""

    def __init__(self, code: str, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.status = status


class Unreadable(Exception):
    """A file cannot be loaded. `line` counts from 1, and is 0 when no one line is at fault."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line


def bad_request(message: str) -> OpenskilldError:
    return OpenskilldError("bad_request", message)


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the known words most like `word`, with a leading space; or nothing."""
    import difflib

    matches = difflib.get_close_matches(word[:100], list(known), n=3, cutoff=0.6)
    return f" Did you mean {' or '.join(map(repr, matches))}?" if matches else ""
