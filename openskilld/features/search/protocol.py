"""What is said to the process that holds the model, and what it answers. Each is MessagePack after its length."""

from collections.abc import Callable

import msgspec
from msgspec import Struct

MOST_GROUPS = 32  # that the worker keeps


class Register(Struct, tag=True):
    """Names a list of skills, so that later messages need not repeat it. Answered by the rows that have no vector."""

    group: int
    keys: list[str]


class Embed(Struct, tag=True):
    """A few are embedded before the answer, and more in the background, in the order given."""

    entries: bytes  # `IndexEntry`s as lines of JSON, which can carry any path
    awaited: bool  # the user waits for all of them, so they do not give way to other programs


class Compare(Struct, tag=True):
    """Answered by `Comparison`."""

    text: str
    groups: list[int]
    limit: int


class Progress(Struct, tag=True):
    """Answered by how many skills still wait for a vector."""


class Alike(Struct, tag=True):
    """Answered by the pairs of rows that are at least this alike, each with how alike."""

    group: int
    least: float


Order = Register | Embed | Compare | Progress | Alike


class GroupScores(Struct):
    cosines: bytes  # a float32 for each row, which is NaN where there is no vector yet
    best: list[int]


class Comparison(Struct):
    groups: list[GroupScores]
    need: float  # from about -1 for small talk or a small edit, to about 1 for a job
    understood: bool  # whether it is in a language that the model knows


def framed(message: object) -> bytes:
    content = msgspec.msgpack.encode(message)
    return len(content).to_bytes(4) + content


def read_frame(read: Callable[[int], bytes]) -> bytes:
    """Raises `EOFError` once the other side has gone."""

    def exactly(size: int) -> bytes:
        content = bytearray()
        while len(content) < size:
            if not (more := read(size - len(content))):
                raise EOFError
            content += more
        return bytes(content)

    return exactly(int.from_bytes(exactly(4)))
