"""The one error that the panel shows as it is."""


class ArtistError(Exception):
    """The message says what is wrong and what to do next."""
