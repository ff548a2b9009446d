"""Reads one skill file."""

import errno
import hashlib
import os
import stat
from dataclasses import dataclass

from openskilld.library.root import Root
from openskilld.library.stamps import UNSETTLED, stamp_at, stamp_of
from openskilld.skill.model import Skill, Unreadable
from openskilld.skill.parse import parse_skill
from openskilld.text import UNPRINTABLE, one_line

MAX_FILE_BYTES = 1024 * 1024

_PASSING = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO, errno.EINTR)
_OPEN = os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW | os.O_NOCTTY


@dataclass(slots=True, eq=False)
class SkillFile:
    """One version of one file. `skill` is None when it cannot be loaded, and `problem` then says why."""

    path: str
    real_path: str
    folder_name: str
    digest: str = ""
    skill: Skill | None = None
    problem: str = ""


def read_regular(real_path: str, limit: int = MAX_FILE_BYTES) -> tuple[bytes, int]:
    """A file's content and stamp. Never follows a last link, waits on a FIFO or reads a device."""
    descriptor = os.open(real_path, _OPEN)
    try:
        status = os.fstat(descriptor)
        stamp = stamp_of(status)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is not a regular file; replace it with one")
        if status.st_size > limit:
            raise Unreadable(f"it is larger than the limit of {limit // 2**20} MB; move detail into other files")
        return os.read(descriptor, status.st_size), stamp
    finally:
        os.close(descriptor)


def read_skill_file(
    root: Root, path: str, real_path: str, folder_name: str, earlier: SkillFile | None
) -> tuple[SkillFile, int] | None:
    """The file and its stamp, or None if nothing is there. `real_path` may still end in a link."""
    file = SkillFile(path, real_path, folder_name)
    stamp = None
    try:
        try:
            content, stamp = read_regular(real_path)
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR):
                return None
            if error.errno != errno.ELOOP:
                raise
            file.real_path = os.path.realpath(real_path)
            if not root.holds(file.real_path):
                raise Unreadable(root.refusal()) from None
            # Text with no frontmatter loads too, so a link to `.env` would put its first lines in the block.
            if not (root.trusted or file.real_path.lower().endswith(".md")):
                raise Unreadable(
                    f"it links to a file that is not Markdown; to allow that, run `{root.trust_command()}`"
                ) from None
            content, stamp = read_regular(file.real_path)
        file.digest = hashlib.sha256(content).hexdigest()[:24]
        if earlier and (earlier.digest, earlier.real_path) == (file.digest, file.real_path):
            return earlier, stamp
        if not path.isprintable() and UNPRINTABLE.search(path):
            raise Unreadable("its path holds a control character or is not UTF-8; rename the folder")
        file.skill = parse_skill(content, folder_name, is_command=root.commands)
    except Unreadable as error:
        file.problem = one_line(f"line {error.line}: {error.cause}" if error.line else error.cause)
    except OSError as error:
        file.problem = describe(error)
        stamp = UNSETTLED if is_passing(error) else None
    if stamp is None:
        stamp = stamp_at(path)
    same = earlier and file.problem and (earlier.problem, earlier.digest) == (file.problem, file.digest)
    return (earlier if earlier and same else file), stamp


def describe(error: OSError) -> str:
    if error.errno in (errno.ENOENT, errno.ELOOP):
        return "it is a dangling link; point it at a skill or delete it"
    return f"it cannot be read ({error.strerror}); check its owner and mode"


def is_passing(error: OSError) -> bool:
    """Whether the same call may work next time although nothing on disk has changed."""
    return error.errno in _PASSING
