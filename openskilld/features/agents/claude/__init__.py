"""Claude Code keeps its own list of skills. This makes that list, and its commands, agree with the catalog."""
