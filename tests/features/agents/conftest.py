import pytest


@pytest.fixture
def tell(ask):
    """What the hook would print for an event."""

    def tell(agent, name, session="one", cwd=None, **event):
        event = {"hook_event_name": name, "session_id": session, **event}
        return ask("/v1/hook", agent=agent, event=event, **({"workspace": cwd} if cwd else {}))["output"]

    return tell


@pytest.fixture
def hook(tell):
    """What it would tell the model."""
    return lambda *where, **event: tell(*where, **event).get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture
def managed(user):
    """A root that no host reads."""
    return user.home / ".local/share/openskilld/skills"
