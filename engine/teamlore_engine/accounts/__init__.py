"""Users, tokens, namespaces and roles, and the server's health."""
