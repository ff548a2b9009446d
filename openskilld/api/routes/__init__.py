"""
One module a route. Each has `answer(engine, catalog, request) -> Reply`, a docstring that serves as its summary,
and optionally `KEYS`, the request keys that only it takes.
"""
