"""The routes. Each parses its request, calls one function of the engine and shapes the reply."""
