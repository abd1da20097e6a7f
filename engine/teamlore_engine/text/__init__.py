"""Rules and small models over plain text: tags, entities, facts, commit messages and conflicts."""
