"""Using a skill: who may, its instructions with arguments filled in, and its bundled files."""
