"""The error that a user can mend."""


class InputError(ValueError):
    """A bad argument, file or claim. The command prints the message and exits with status 2."""
