"""Serve: the long-lived host of the engine, with its socket, watcher and schedule."""
