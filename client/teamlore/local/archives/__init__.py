"""The files of `export`, `backup` and `restore`."""
