"""What `teamlore hook TOOL EVENT` does.

A hook runs at every step of an agent, so `entry` and all that it imports keep to the cheapest
modules of the standard library. The rest of the client loads only in `background`.
"""
