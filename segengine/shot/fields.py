"""The kinds of value in a shot file, each with the checks that keep it from being misread."""

import os
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    PlainSerializer,
    SerializationInfo,
    Tag,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

Value = TypeVar("Value")

# Pydantic puts the tag of a union's branch into the place of an error, where it means nothing to a user.
BRANCHES = _NUMBER, _KEYS, _OFF = "<number>", "<keys>", "<off>"


def _not_a_switch(value: Any) -> Any:
    """Pydantic would read `"back": false` as 0, which turns the whole frame to background."""
    if isinstance(value, bool):
        raise ValueError(f"should be a number, but is {str(value).lower()}")
    return value


def _in_frame_order(keys: Any, validate: ValidatorFunctionWrapHandler) -> dict[int, Any]:
    checked = validate(keys)
    if not checked:
        raise ValueError('needs at least one key, such as "1001"')
    if len(checked) < len(keys):
        raise ValueError("has the same frame twice, spelled in two ways; keep one")
    return dict(sorted(checked.items()))


def _number_or_keys(value: Any) -> str:
    return _KEYS if isinstance(value, Mapping) else _NUMBER


def _number_keys_or_off(value: Any) -> str:
    return _OFF if isinstance(value, str) and value.isalpha() else _number_or_keys(value)


def _two_numbers(numbers: Any) -> Any:
    if isinstance(numbers, list | tuple) and len(numbers) != 2:
        raise ValueError(f"should hold two numbers, but holds {len(numbers)}")
    return numbers


def _forwards(frames: tuple[int, int]) -> tuple[int, int]:
    if frames[0] > frames[1]:
        raise ValueError(f"should be [first, last], but {frames[0]} comes after {frames[1]}")
    return frames


def _with_both_handles_or_none(numbers: tuple[float, ...]) -> tuple[float, ...]:
    if len(numbers) not in (2, 6):
        raise ValueError(f"should be [x, y] or [x, y, in_x, in_y, out_x, out_y], but holds {len(numbers)} numbers")
    return numbers


def _safe_in_a_file_name(name: str) -> str:
    # Text from a Mac may hold an accent apart from its letter.
    name = unicodedata.normalize("NFC", name)
    if not re.fullmatch(r"\w([\w .-]{0,62}[\w-])?", name):
        raise ValueError(
            f"{name!r} cannot be part of a file name; use up to 64 letters, digits, _ and -, "
            "with spaces and dots only inside"
        )
    if re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name, re.IGNORECASE):
        raise ValueError(f"{name!r} cannot be a file name on Windows; choose another")
    return name


def _from_folder(path: Any, info: ValidationInfo) -> Any:
    """The context, when a file is being loaded, is the folder that holds it."""
    if not isinstance(path, str) or info.context is None:
        return path
    if not path.strip():
        raise ValueError("is an empty path")
    if re.search(r"[\x00-\x1f]", path):
        raise ValueError(f"{path!r} holds a control character, as JSON reads a single backslash; write / or \\\\")
    if os.name != "nt" and PureWindowsPath(path).drive.endswith(":"):
        raise ValueError(f"{path} is on a Windows drive; give it relative to the shot file")
    return os.path.normpath(info.context.resolve() / path.replace("\\", "/"))


def _to_folder(path: Path, info: SerializationInfo) -> str:
    if info.context is None:
        return path.as_posix()
    path = Path(os.path.normpath(path.absolute()))
    # ".." leaves the real folder, not a link to it. A path that stays inside may keep the link's spelling.
    folder = info.context.absolute() if path.is_relative_to(info.context.absolute()) else info.context.resolve()
    return Path(os.path.relpath(path, folder) if path.drive.lower() == folder.drive.lower() else path).as_posix()


Number: TypeAlias = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_not_a_switch)]
Whole: TypeAlias = Annotated[int, BeforeValidator(_not_a_switch)]
Keys: TypeAlias = Annotated[dict[int, Value], WrapValidator(_in_frame_order)]

Pixels: TypeAlias = Annotated[Number, Field(ge=-10_000_000, le=10_000_000)]
Point: TypeAlias = Annotated[tuple[Pixels, Pixels], BeforeValidator(_two_numbers)]
Vertex: TypeAlias = Annotated[tuple[Pixels, ...], AfterValidator(_with_both_handles_or_none)]
FrameRange: TypeAlias = Annotated[tuple[Whole, Whole], BeforeValidator(_two_numbers), AfterValidator(_forwards)]

Density: TypeAlias = Annotated[Number, Field(ge=0)]
Fraction: TypeAlias = Annotated[Number, Field(ge=0, le=1)]
Keyed: TypeAlias = Annotated[
    Annotated[Value, Tag(_NUMBER)] | Annotated[Keys[Value], Tag(_KEYS)], Discriminator(_number_or_keys)
]
KeyedOrOff: TypeAlias = Annotated[
    Annotated[Value, Tag(_NUMBER)] | Annotated[Keys[Value], Tag(_KEYS)] | Annotated[Literal["off"], Tag(_OFF)],
    Discriminator(_number_keys_or_off),
]

Name: TypeAlias = Annotated[str, AfterValidator(_safe_in_a_file_name)]
FilePath: TypeAlias = Annotated[Path, BeforeValidator(_from_folder), PlainSerializer(_to_folder, when_used="json")]
