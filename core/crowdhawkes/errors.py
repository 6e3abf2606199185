"""The one error that is the user's to fix."""


class InputError(ValueError):
    """A file, option or request cannot be used. The message says why, and what to do next.

    Commands print it and exit 2, and pages show it in place of results.
    """
