"""Every skill file found, with its state and how it appears in the block."""

from operator import attrgetter

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.api.rows import SkillRow, appearances, fitted, skill_row
from openskilld.base.notice import Notice, Noticed, noticed
from openskilld.base.stamps import Disk
from openskilld.engine.cache import per_verdicts_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.features.git.origin import Origins, origins
from openskilld.features.libraries.kept import reading_many
from openskilld.features.libraries.status import library_statuses
from openskilld.features.notices import catalog_notices
from openskilld.features.usage.counts import usage
from openskilld.features.usage.importance import Importance, importance
from openskilld.pipeline.format import Format


class SkillList(Noticed):
    skills: list[SkillRow]
    budget: int
    used: int
    revision: str


def answer(app: App, catalog: Catalog, request: Request) -> Reply[SkillList]:
    catalog.settings.plugins.try_out()  # so that `list` and `doctor` tell of a failure before it is met
    budget, format = catalog.budget(request.budget), catalog.format(request.format)
    reply = _reply(catalog, importance(catalog), budget, format, catalog_notices(catalog), origins(catalog))
    return _for_agent(reply.data, request.agent, catalog, budget) if request.agent else reply


def _for_agent(plain: SkillList, agent: str, catalog: Catalog, budget: int) -> Reply[SkillList]:
    from openskilld.features.agents.listing import agent_listing

    listing = agent_listing(agent, catalog, budget)

    def placed(row: SkillRow) -> SkillRow:
        how, cost = (row["state"] == "ready" and listing.appears.get(row["name"])) or (None, 0)
        via = None if row["state"] in ("shadowed", "invalid") else listing.via.get(row["name"])
        return {**row, "appears": how, "cost": cost, "via": via}

    rows, notices = list(map(placed, plain["skills"])), noticed([*catalog_notices(catalog), *listing.notices])
    return Reply({**plain, "skills": rows, "budget": listing.budget, "used": listing.used, **notices})


@per_verdicts_and_disk
def _reply(
    catalog: Catalog,
    disk: Disk,
    order: Importance,
    budget: int,
    format: Format,
    notices: tuple[Notice, ...],
    came: Origins,
) -> Reply[SkillList]:
    counts = usage(catalog, disk)
    notices += counts.notices
    appears, used = appearances(catalog, budget, format), len(fitted(catalog, budget, format)[0].text)
    verdicts = sorted((*catalog.winners.values(), *catalog.others), key=attrgetter("name"))
    rows = (skill_row(verdict, appears, came, counts, library_statuses(catalog, verdict, disk)) for verdict in verdicts)
    rest: SkillList = {"skills": [], "budget": budget, "used": used, "revision": catalog.revision, **noticed(notices)}
    with reading_many(catalog.machine.places.state, catalog.winners.values()):
        return Reply.with_rows(rest, rows)
