"""Routes parse, call one function, and shape the reply. They block, so they run in threads."""
