"""Checks the whole set-up, whatever state it is in."""
