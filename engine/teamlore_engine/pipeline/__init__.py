"""The steps by which anything becomes a memory, whether a request saves it or a job imports it.

In order: `redaction`, `drafts`, `vectors`, `plan`, `commit` and `suggestions`.
"""
