"""Users, tokens, sign-ins, namespaces and roles."""
