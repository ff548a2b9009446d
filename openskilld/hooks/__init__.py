"""The hook specifications, and the loader of plugins."""
