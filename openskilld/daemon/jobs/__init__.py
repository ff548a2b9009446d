"""Background work that the daemon does for other packages. Each module here has `start(daemon)`."""
