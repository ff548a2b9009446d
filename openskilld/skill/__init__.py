"""Parse: from the text of one SKILL.md to a `Skill`. Nothing here touches the disk."""
