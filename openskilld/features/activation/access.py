"""Who may use a skill. The model may use what the block may list; the user, what has a slash command."""

import shlex

from openskilld.base.errors import OpenskilldError, nearest
from openskilld.engine.cache import per_catalog
from openskilld.engine.catalog import Catalog
from openskilld.features.activation.namesakes import typed_skill
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.values import flag


def model_skill(catalog: Catalog, name: str) -> Verdict:
    verdict = catalog.lookup(name)
    if verdict is None:
        # Only what the model may use is suggested to it.
        hint = nearest(name, (each.name for each in catalog.ordered)) or " Find one with `openskilld search WORDS`."
        raise OpenskilldError("unknown_skill", f"There is no skill named {name[:200]!r}.{hint}", 404)
    if verdict.state != "ready":
        raise _refusal(verdict, verdict.state, verdict.reason)
    if verdict.skill.manual_only:
        reason = f"`disable-model-invocation` is set, so only the user can run it, as /{command_name(verdict)}"
        raise _refusal(verdict, "manual-only", reason)
    return verdict


@per_catalog
def commands(catalog: Catalog) -> dict[str, Verdict]:
    """Each slash command that would run, in name order."""
    meant = (
        verdict if verdict.root.trusted else typed_skill(catalog, name)
        for name, verdict in sorted(catalog.winners.items())
    )
    return {command_name(verdict): verdict for verdict in meant if verdict and not _bar_to_user(verdict)}


def user_skill(catalog: Catalog, command: str) -> Verdict | None:
    """None where no skill has that name at all."""
    verdict = typed_skill(catalog, command) or commands(catalog).get(command)
    if verdict and (bar := _bar_to_user(verdict)):
        raise _refusal(verdict, *bar)
    return verdict


def command_name(verdict: Verdict) -> str:
    """A space would end the command and begin its arguments."""
    return verdict.name.replace(" ", "-")


def _bar_to_user(verdict: Verdict) -> tuple[str, str] | None:
    if verdict.state != "ready" and not verdict.outside_allow:
        return verdict.state, verdict.reason
    if verdict.lacks:
        return "blocked", "; ".join(lack.reason for lack in verdict.lacks)
    if flag(verdict.skill.frontmatter.get("user-invocable")) is False:
        return "model-only", "`user-invocable` is false, so it has no slash command"
    return None


def _refusal(verdict: Verdict, state: str, reason: str) -> OpenskilldError:
    message = f"Skill {verdict.name!r} is {state}: {reason}. See `openskilld why {shlex.quote(verdict.name)}`."
    return OpenskilldError(state.replace("-", "_"), message, 403)
