"""Built-in sources. Each module here is a plugin that names roots."""
