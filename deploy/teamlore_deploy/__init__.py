"""Running the server: `teamlore serve`, and its roles one by one."""
