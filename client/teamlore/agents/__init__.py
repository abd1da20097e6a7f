"""What connects coding agents to Teamlore: setup, hooks, the distilling of their logs, and MCP.

docs/architecture.md lists the steps for supporting another coding tool.
"""
