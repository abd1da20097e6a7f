"""What connects coding agents to Teamlore: setup, hooks, the distilling of their logs, and MCP.

To support another tool, add a row to `TOOLS` in `setup/tools.py`. That is all that a tool needs
for MCP. If it has hooks, also list its events in `HOOKS` in `hooks/events.py`. If its logs are to
be distilled, write a reader and add it to `_READERS` in `transcripts/logs.py`.
"""
