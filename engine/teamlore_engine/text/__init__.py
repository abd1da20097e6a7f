"""Rules and small models over plain text: tags, entities, commit messages and conflicts."""
