"""Maps a repository's code on this machine. The source itself never leaves it."""
