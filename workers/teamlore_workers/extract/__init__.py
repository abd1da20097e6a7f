"""Finds a stored memory's entities, facts and relations."""
