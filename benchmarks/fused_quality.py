"""Errors of the default method on the benchmark's shots: from their own hints, from other kinds, and from a mask."""

import tempfile
from functools import partial
from pathlib import Path

import segengine
from benchmarks import hint_styles, scoring

RUNS: dict[str, tuple[str, hint_styles.Style | None]] = {
    "own": ("hints", None),
    "boxes": ("hints", hint_styles.boxes),
    "keys": ("hints", hint_styles.keys),
    "strokes": ("hints", hint_styles.strokes),
    "mask": ("mask", hint_styles.rough_masks),
}


def matte(option: str, folders: dict[Path, Path], shot: Path, out: Path, cache: Path) -> None:
    segengine.matte(shot / "plate", out, cache=cache, workers=1, **{option: folders[shot]})


def main() -> None:
    parser = scoring.arguments(__doc__)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    arguments, results = parser.parse_args(), {}
    bench, shots = arguments.bench, scoring.shots(arguments.bench)
    for name in arguments.runs:
        option, style = RUNS[name]
        with tempfile.TemporaryDirectory() as scratch:
            folders = {
                one: hint_styles.write(style, one, Path(scratch, one.name)) if style else one / "hints" for one in shots
            }
            if option == "mask":
                results["the mask itself"] = {
                    one.name: scoring.Score(*scoring.score(bench, one, folders[one]), 0) for one in shots
                }
            results[name] = scoring.measure(bench, partial(matte, option, folders))
    scoring.print_means(results)
    scoring.print_table(("", *results), ((one.name, *(run[one.name] for run in results.values())) for one in shots))


if __name__ == "__main__":
    main()
