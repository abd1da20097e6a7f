"""Working context: which memories an agent is given, and how much of each."""
