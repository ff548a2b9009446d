"""Built-in installers. Each module here is a plugin; planning imports them all, so they import little."""
