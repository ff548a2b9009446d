"""Reads one skill file."""

import errno
import hashlib
import os
from operator import attrgetter

from msgspec import Struct

from openskilld.base.errors import Unreadable
from openskilld.base.stamps import UNSETTLED, read_regular, stamp_at
from openskilld.base.text import UNPRINTABLE, one_line
from openskilld.discovery.root import Root
from openskilld.skill.model import Skill
from openskilld.skill.parse import parse_skill

_version = attrgetter("digest", "real_path", "folder_name")
_PASSING = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO, errno.EINTR)


class SkillFile(Struct, eq=False, gc=False, array_like=True):
    """One version of one file. `skill` is None when it cannot be loaded, and `problem` then says why."""

    path: str
    real_path: str
    folder_name: str
    digest: str = ""
    skill: Skill | None = None
    problem: str = ""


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
        if earlier and _version(earlier) == _version(file):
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
        # A dangling link has the same stamp as no file at all, so it is looked at every time.
        stamp = stamp_at(path) if os.path.exists(path) else UNSETTLED
    same = earlier and file.problem and (earlier.problem, earlier.digest) == (file.problem, file.digest)
    return (earlier if earlier and same else file), stamp


def describe(error: OSError) -> str:
    if error.errno in (errno.ENOENT, errno.ELOOP):
        return "it is a dangling link; point it at a skill or delete it"
    return f"it cannot be read ({error.strerror}); check its owner and mode"


def is_passing(error: OSError) -> bool:
    """Whether the same call may work next time although nothing on disk has changed."""
    return error.errno in _PASSING
