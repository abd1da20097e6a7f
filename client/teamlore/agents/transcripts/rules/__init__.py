"""The rules by which the distiller finds each kind of note."""
