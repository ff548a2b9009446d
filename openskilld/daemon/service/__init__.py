"""Run under systemd: the units, and the login environment that a service would otherwise lack."""
