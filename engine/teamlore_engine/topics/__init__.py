"""Topics: Graphiti's entities, with what notes and documents say of each."""
