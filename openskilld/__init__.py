"""openskilld serves agent skills. This file imports nothing, because every command starts here."""

__version__ = "0.1.0"
