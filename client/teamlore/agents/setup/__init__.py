"""Adds Teamlore to coding tools' settings and to git's hooks, and takes it out again."""
