"""Built-in agents. Each module here is a plugin."""
