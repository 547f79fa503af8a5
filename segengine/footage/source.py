"""From a path that a user gives to the frames behind it."""

from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from segengine.footage.pictures import Pictures
from segengine.footage.sequence import MOVIES, find_files

if TYPE_CHECKING:
    from segengine.footage.movie import Movie

Source: TypeAlias = "Pictures | Movie"


def open_source(path: Path, first_frame: int) -> Source:
    """`first_frame` numbers a movie. Pictures have their own numbers."""
    path = path.absolute()
    files = find_files(path)
    if path.suffix.lower() in MOVIES and path.is_file():
        # Loading FFmpeg takes time that a job on pictures need not spend.
        from segengine.footage.movie import Movie

        return Movie(path, first_frame)
    return Pictures(files)
