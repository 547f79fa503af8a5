"""The shot file: what an artist has said about a shot. docs/shot-file.md describes each field."""

from pathlib import Path
from typing import Annotated, Final, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError, field_validator

from segengine.errors import SegengineError
from segengine.settings import Settings
from segengine.shot.fields import (
    Density,
    FilePath,
    Fraction,
    FrameRange,
    Keyed,
    KeyedOrOff,
    Keys,
    Name,
    Pixels,
    Point,
    Vertex,
    Whole,
)
from segengine.shot.json_text import read_json, write_json
from segengine.shot.mistakes import explain

VERSION: Final = 1


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class PlateRef(_Part):
    """The footage. What is None comes from its files."""

    path: FilePath
    colorspace: str | None = None
    first_frame: Whole | None = None
    clean: FilePath | None = None


class Shape(_Part):
    """A closed Bézier shape. Without `frames`, an inner one lasts from its first key to its last, an outer always."""

    kind: Literal["inner", "outer"]
    frames: FrameRange | None = None
    keys: Keys[tuple[Vertex, ...]]

    @field_validator("keys")
    @classmethod
    def _can_be_interpolated(cls, keys: dict[int, tuple[Vertex, ...]]) -> dict[int, tuple[Vertex, ...]]:
        first = min(keys)
        for frame, vertices in keys.items():
            if len(vertices) != len(keys[first]):
                raise ValueError(
                    f"frame {frame} has {len(vertices)} points but frame {first} has {len(keys[first])}; "
                    "give every key the same points, or make a second shape"
                )
            if len(vertices) < (2 if any(len(vertex) > 2 for vertex in vertices) else 3):
                raise ValueError(f"frame {frame} encloses nothing; give three points or more, or two with handles")
        return keys


class Stroke(_Part):
    """A round brush drawn through the points, on one frame."""

    kind: Literal["foreground", "background", "unknown"]
    frame: Whole
    points: Annotated[tuple[Point, ...], Field(min_length=1)]
    radius: Annotated[Pixels, Field(gt=0)] = 8.0


class CorrectionStroke(Stroke):
    """It changes the region that it lies in, on the frames around too. Only its middle binds, unless it is `hard`."""

    kind: Literal["foreground", "background"]
    hard: StrictBool = False


class KeyedThresholds(_Part):
    """The five thresholds. None is picked from the shot."""

    warn: Keyed[Density] | None = None
    back: KeyedOrOff[Density] | None = None
    fore: KeyedOrOff[Density] | None = None
    low: Keyed[Fraction] | None = None
    high: Keyed[Fraction] | None = None


class KeyedAlpha(_Part):
    """The ends of the soft alpha's ramp. None is picked from the shot."""

    low: Keyed[Fraction] | None = None
    high: Keyed[Fraction] | None = None


class Round(_Part):
    """One turn of the paper's loop after a classification: threshold, clean up, paint."""

    thresholds: KeyedThresholds = KeyedThresholds()
    min_region: Annotated[Whole, Field(ge=0)] | None = None
    dilate: Annotated[Whole, Field(ge=0, le=100)] = 2
    paint: FilePath | None = None
    strokes: tuple[Stroke, ...] = ()


class Subject(_Part):
    """One thing to matte."""

    name: Name
    hints: FilePath | None = None
    mask: FilePath | None = None
    shapes: tuple[Shape, ...] = ()
    strokes: tuple[Stroke, ...] = ()
    rounds: tuple[Round, ...] = ()
    correction_images: FilePath | None = None
    corrections: tuple[CorrectionStroke, ...] = ()
    alpha: KeyedAlpha = KeyedAlpha()
    locks: dict[int, FilePath] = {}


class Shot(_Part):
    """A plate and its subjects, from front to back."""

    version: Literal[1] = VERSION
    plate: PlateRef
    settings: Settings = Settings()
    tracks: tuple[Keys[Point], ...] = ()
    subjects: Annotated[tuple[Subject, ...], Field(min_length=1)]

    @field_validator("tracks")
    @classmethod
    def _enough_to_stabilise(cls, tracks: tuple[dict[int, Point], ...]) -> tuple[dict[int, Point], ...]:
        if 0 < len(tracks) < 4:
            raise ValueError(f"stabilising needs four tracks or more, not {len(tracks)}; give none to have them found")
        return tracks

    @field_validator("subjects")
    @classmethod
    def _named_apart(cls, subjects: tuple[Subject, ...]) -> tuple[Subject, ...]:
        # Names become file names, and Windows and macOS do not tell those apart by case.
        names = [subject.name.casefold() for subject in subjects]
        for subject in subjects:
            if names.count(subject.name.casefold()) > 1:
                raise ValueError(f"two are named {subject.name!r}, counting capitals as the same; rename one")
        return subjects


def load_shot(path: Path | str) -> Shot:
    """Read and check a shot file. Its paths come back absolute."""
    path = Path(path)
    document = read_json(path)
    # Before the fields: those of a newer version would each look like a mistake.
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int | float) and version > VERSION:
        raise SegengineError(f"{path}: version: is {version}, but this segengine reads up to {VERSION}. Update it.")
    try:
        return Shot.model_validate(document, context=path.parent)
    except ValidationError as error:
        raise SegengineError(f"{path}: {explain(error, Shot)}") from error


def save_shot(shot: Shot, path: Path | str) -> None:
    """Write every field, so that a later change of a default leaves this shot alone. Paths become relative."""
    path = Path(path)
    write_json(shot.model_dump(mode="json", context=path.parent), path)
