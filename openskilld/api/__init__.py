"""The API apart from its transport, so that the daemon and a command running alone give the same bytes."""
