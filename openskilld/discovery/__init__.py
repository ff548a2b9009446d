"""Discover: what is on disk, read once per version and checked for changes before each answer."""
