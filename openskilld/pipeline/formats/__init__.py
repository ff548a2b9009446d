"""Render: the built-in formats. Each module here is a plugin."""
