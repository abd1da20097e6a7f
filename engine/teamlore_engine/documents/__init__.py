"""Parses documents: for imports, and within requests that edit, restore or show one."""
