"""The commands, by subject. Each parses its arguments, calls the SDK, and prints."""
