"""`teamlore setup`, which adds Teamlore to a tool's settings or to git's hooks, and undoes it."""
