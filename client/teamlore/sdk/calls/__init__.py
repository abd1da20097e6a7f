"""Describes each API call once. `Client` and `AsyncClient` turn these functions into methods.

Where a function's parameters are exactly the request's fields, it passes them on as `locals()`.
"""
