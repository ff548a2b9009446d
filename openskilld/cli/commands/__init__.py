"""One module a command, imported only when it runs. Each has `arguments(parser)` and `run(args) -> int`."""
