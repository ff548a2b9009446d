"""Holds a skill that has a lure which the user has not approved."""

from openskilld.discovery.root import Root
from openskilld.pipeline.choices import command_line
from openskilld.pipeline.verdict import Lack
from openskilld.settings.approvals import Approvals
from openskilld.skill.lures.lure import Lure
from openskilld.skill.model import Skill


def unapproved(name: str, skill: Skill, root: Root, approvals: Approvals) -> tuple[Lure, ...]:
    approved = set(approvals.of(root.scope, name).lures)
    return tuple(lure for lure in skill.lures if lure.mark not in approved)


def held_lack(name: str, lures: tuple[Lure, ...]) -> Lack:
    """A model may be given this as a refusal, so it quotes nothing of the skill."""
    more = f" (and {len(lures) - 1:,} more)" if len(lures) > 1 else ""
    reason = f"held: {lures[0]}{more}; only the user may release it, with `{approve_command(name)}`"
    return Lack("held", (), reason, f"read it with `{command_line('audit', [name])}`, then delete or approve it")


def approve_command(name: str) -> str:
    return command_line("approve", [name])
