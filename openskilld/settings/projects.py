"""What the user has chosen for one repository. It is kept in the user's config: a workspace has no say."""

from msgspec.structs import replace

from openskilld.base.stamps import Disk
from openskilld.settings.config import Config, ProjectConfig, SkillConfig
from openskilld.settings.trust import find_project


def project_key(config: Config, workspace: str | None, home: str, disk: Disk | None = None) -> str | None:
    """The key under `projects` that covers `workspace`. It reaches as far as trust does."""
    if not (workspace and config.projects):
        return None
    disk = disk or Disk()
    keys = {disk.real(key): key for key in config.projects}
    covering = find_project(workspace, home, disk).trusted_by(sorted(keys, key=len, reverse=True))
    return keys.get(covering) if covering else None


def project_config(config: Config, workspace: str | None, home: str, disk: Disk | None = None) -> ProjectConfig:
    key = project_key(config, workspace, home, disk)
    return config.projects[key] if key else ProjectConfig()


def within_project(config: Config, project: ProjectConfig) -> Config:
    """`config` with the repository's choices laid over its `skills`."""
    skills = dict(config.skills) if project.skills else config.skills
    for name, choice in project.skills.items():
        chosen = {key: value for key in choice.__struct_fields__ if (value := getattr(choice, key)) is not None}
        skills[name] = replace(skills.get(name, SkillConfig()), **chosen)
    return replace(config, skills=skills)
