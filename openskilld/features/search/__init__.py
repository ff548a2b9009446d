"""Ranks a caller's skills by a message. `find` is the way in."""
