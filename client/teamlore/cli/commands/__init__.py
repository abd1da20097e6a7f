"""The commands, by subject. Each parses its arguments, calls the SDK, and prints.

Parameters are declared as Typer has it, with one shorthand: `Annotated[T, "Help."]` is an option
that is named after its parameter. A second string, as in `Annotated[T, "Help.", "FILE"]`, is
what the help calls its value.
"""
