"""Reads and writes of the graph. Each function takes a View, and sees only its Access's spaces.

Users, tokens and roles are what an Access is made from, so their modules leave the checks to
the caller.
"""
