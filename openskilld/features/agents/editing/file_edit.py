"""One file before and after a change."""

import contextlib
import os

from msgspec import Struct

from openskilld.base.files import remove_drafts, rewrite


class FileEdit(Struct, frozen=True):
    """None stands for no file."""

    path: str
    before: str | None
    after: str | None

    def diff(self) -> list[str]:
        """With no context, since the lines nearby may hold the user's keys."""
        import difflib

        old, new = ((text or "").splitlines() for text in (self.before, self.after))
        names = ["/dev/null" if text is None else self.path for text in (self.before, self.after)]
        return list(difflib.unified_diff(old, new, names[0], names[1], n=0, lineterm=""))

    def write(self) -> None:
        if self.after is not None:
            remove_drafts(self.path)
            rewrite(self.path, self.after.encode())
            return
        os.unlink(os.path.realpath(self.path))
        # A plugin's folder bears our name, and its host would complain of an empty one.
        folder = os.path.dirname(self.path)
        with contextlib.suppress(OSError):
            if os.path.basename(folder).endswith("-plugin"):
                os.rmdir(folder)
                folder = os.path.dirname(folder)
            if os.path.basename(folder).startswith("openskilld"):
                os.rmdir(folder)
