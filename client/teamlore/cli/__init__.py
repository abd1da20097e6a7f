"""The `teamlore` command. `main.py` lists the commands, and `commands/` has their code."""
