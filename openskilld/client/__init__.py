"""Talks to the daemon. Every command passes through here, so these modules import almost nothing."""
