"""Starting a skill, and checking one strictly where loading forgives."""
