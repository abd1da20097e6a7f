"""Rules that find tags, entities, facts and relations in text. No I/O."""
