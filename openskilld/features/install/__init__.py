"""Installs the binaries that skills lack: recipe, plan, consent, then a staged install."""
