"""A folder that skills are read from."""

from msgspec import Struct

from openskilld.base.places import within

SOURCES = ("extra", "bundled", "managed", "personal", "project", "workspace")  # lowest priority first
USER_LEVEL = frozenset(SOURCES[:4])
AGENT_FOLDERS = (".github/skills", ".claude/skills", ".agents/skills")  # in a project, lowest priority first


class Root(Struct, frozen=True, gc=False):
    path: str
    source: str = "extra"
    commands: bool = False  # holds one `NAME.md` a command instead of one folder a skill
    prefix: str = ""  # its skills are named `prefix:name`
    prefix_on_clash: str = ""  # the same, but only where the name is taken
    project: str = ""  # the folder that `trust` would cover, for a root in a workspace
    trusted: bool = True
    main_checkout: str = ""  # the trusted repository that `project` is a worktree of, whose approvals it shares
    origin: str = ""  # the git source that it came from
    package: str = ""  # the folder of the Claude Code plugin that it belongs to
    confined_to: tuple[str, ...] = ()  # real folders that its links must stay in; empty for anywhere
    add_on: str = ""  # the agent's plugin or extension that it came with, by a name that outlasts its versions

    @property
    def scope(self) -> str:
        """What approvals are kept under, where someone else can change the skills. Empty for the user's own folders."""
        return self.main_checkout or self.project or self.origin or self.add_on

    only: frozenset[tuple[str, str]] | None = None  # in place of a walk: each file, and its name if it gives none
    read_from: str = ""  # the real folder that `only` describes, whatever `path` leads to by now

    def holds(self, real_path: str) -> bool:
        return not self.confined_to or any(within(real_path, folder) for folder in self.confined_to)

    def refusal(self) -> str:
        """Why a link out of this root is not followed."""
        if self.trusted:
            return "it links to a place outside its source; replace the link with a copy"
        return (
            "it links to a place outside this untrusted workspace; "
            f"if you trust the workspace, run `{self.trust_command()}`"
        )

    def trust_command(self) -> str:
        import shlex

        return f"openskilld trust {shlex.quote(self.project)}"
