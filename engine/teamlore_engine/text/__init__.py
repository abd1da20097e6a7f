"""What can be told from a short text: its tags, its entities, and whether it clashes."""
