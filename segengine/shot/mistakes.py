"""Pydantic's findings in a shot file, as one sentence for the person who wrote it."""

import dataclasses
import json
import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any, get_args, get_type_hints

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from segengine.shot.fields import BRANCHES
from segengine.shot.json_text import GIVEN_TWICE

_UNKNOWN_FIELD = ("extra_forbidden", "unexpected_keyword_argument")

# Pydantic's own words for these name Python's types, not JSON's.
_EXPECTED = {
    kind: words
    for words, kinds in {
        "an object in { }": ("model_type", "dataclass_type", "dict_type"),
        "a list in [ ]": ("tuple_type",),
        "a number": ("float_type", "float_parsing"),
        "a whole number": ("int_type", "int_parsing", "int_from_float"),
        "true or false": ("bool_type", "bool_parsing"),
        "text in quotes": ("string_type",),
        "a path in quotes": ("path_type",),
    }.items()
    for kind in kinds
}


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """The place and cause of one mistake."""
    # A misspelt field is also a missing one, and only the misspelling says what to do.
    mistake = min(error.errors(), key=lambda found: found["type"] not in _UNKNOWN_FIELD)
    steps = [step for step in mistake["loc"] if step not in (*BRANCHES, "[key]")]
    cause = _cause(mistake, steps, model)
    sentence = f"{_place(steps)}: {cause}" if steps else cause
    return sentence if sentence.endswith((".", "?")) else f"{sentence}."


def _place(steps: Sequence[int | str]) -> str:
    return "".join(
        f".{step}" if str(step).isidentifier() else f"[{json.dumps(step, ensure_ascii=False)}]" for step in steps
    ).removeprefix(".")


def _cause(mistake: ErrorDetails, steps: Sequence[int | str], model: type[BaseModel]) -> str:
    kind, found = mistake["type"], mistake["input"]
    if kind in _UNKNOWN_FIELD:
        names = _fields_at(steps[:-1], model)
        return "unknown field." + (_guess(steps[-1], names) or f" The fields here are {', '.join(names)}.")
    if found is GIVEN_TWICE:
        return "is given twice; keep one"
    if mistake["loc"][-1:] == ("[key]",):
        return 'a key should be a whole frame number, such as "1001"'
    if kind == "missing":
        return "is missing"
    if kind == "too_short":
        return "is empty, but needs at least one entry"
    if kind == "value_error":
        return str(mistake["ctx"]["error"])

    expected = _EXPECTED.get(kind) or mistake["msg"].removeprefix("Input should be ")
    choices = re.findall(r"'(.*?)'", expected) if kind == "literal_error" else []
    if choices == ["off"]:
        expected = "a number, keys or 'off'"
    return f"should be {expected}, but is {_shown(found)}.{_guess(found, choices)}"


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return json.dumps(value, ensure_ascii=False)


def _guess(found: Any, names: Iterable[str]) -> str:
    near = get_close_matches(str(found).lower(), list(names), n=1)
    return f' Did you mean "{near[0]}"?' if near else ""


def _fields_at(steps: Sequence[int | str], model: type[BaseModel]) -> dict[str, Any]:
    fields = _fields(model)
    for step in steps:
        if isinstance(step, str):
            fields = _fields(fields[step])
    return fields


def _fields(annotation: Any) -> dict[str, Any]:
    """The fields of the model or dataclass that an annotation names, also from inside a tuple or a union."""
    if inner := get_args(annotation):
        return {name: field for part in inner for name, field in _fields(part).items()}
    if dataclasses.is_dataclass(annotation):
        return get_type_hints(annotation)
    return {name: field.annotation for name, field in getattr(annotation, "model_fields", {}).items()}
