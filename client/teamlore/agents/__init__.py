"""Coding agents: setting them up, their hooks, their logs and MCP."""
