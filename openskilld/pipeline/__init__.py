"""Merge, gate and fit: functions of the library, the config and the caller, with no I/O of their own."""
