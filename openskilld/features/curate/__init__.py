"""Looking after many skills: changing the config by command, finding what to prune, and moving in from OpenClaw."""
