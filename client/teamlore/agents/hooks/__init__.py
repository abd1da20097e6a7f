"""`teamlore hook TOOL EVENT`, which gives an agent notes and queues its work for capture.

A hook runs at every step of an agent, so `handler` and all that it imports keep to the cheapest
modules of the standard library. Only `batch` and `status` may use the SDK.
"""
