"""
One module a route, whose docstring is its summary. The annotations of its `answer(app, catalog, request)` say what it
takes and gives; validation, the OpenAPI document and the client's types all follow from them.
"""
