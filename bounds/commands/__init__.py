"""The commands. Each imports what it needs when it runs, so that `bounds --help` answers at once."""
