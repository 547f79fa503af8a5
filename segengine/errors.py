"""The one exception that users meet."""


class SegengineError(Exception):
    """A job cannot be done. The message says what was found, where, and what to do next."""
