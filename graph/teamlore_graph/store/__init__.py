"""Reads and writes of the graph. Each function takes a View, and sees only its Access's spaces.

There are two exceptions. An Access is made from users, tokens and roles, so their modules leave
the checks to the caller. And background work finds the ids of what is due in all spaces,
and adds to their counts of use.
"""
