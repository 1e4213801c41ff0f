"""The error that every command turns into one line on standard error and exit status 2."""


class UsageError(Exception):
    """Bad input from the user. The message is one line that names the cause."""
