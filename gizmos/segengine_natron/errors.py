"""The one error that is shown on a node as it is."""


class GizmoError(Exception):
    """The message says what was found, and what to do next."""
