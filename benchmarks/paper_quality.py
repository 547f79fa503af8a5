"""Errors of the paper's method on the benchmark's shots, and what rounds, stabilising and sampling each add."""

from functools import partial
from pathlib import Path
from typing import Any

import segengine
from benchmarks import scoring
from segengine.settings import PAPER_ROUNDS

RUNS: dict[str, dict[str, Any]] = {
    "one pass": {"rounds": 0},
    "one pass, stabilised": {"rounds": 0, "stabilize": True},
    f"{PAPER_ROUNDS} rounds (default)": {},
    f"{PAPER_ROUNDS} rounds, stabilised": {"stabilize": True},
    f"{PAPER_ROUNDS} rounds, frame sampling": {"sampling": "frame"},
}


def matte(shot: Path, out: Path, cache: Path, **options: Any) -> None:
    segengine.matte(shot / "plate", out, hints=shot / "hints", method="paper", cache=cache, workers=1, **options)


def main() -> None:
    bench = scoring.arguments(__doc__).parse_args().bench
    results = {name: scoring.measure(bench, partial(matte, **options)) for name, options in RUNS.items()}
    scoring.print_means(results)
    scoring.print_areas(results)


if __name__ == "__main__":
    main()
