"""Feeds real agents: `connect` wires one up, and its hooks then ask what to tell the model."""
