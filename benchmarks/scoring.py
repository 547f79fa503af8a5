"""What the benchmarks share: the benchmark folder's own scores, and tables ready for the docs."""

import argparse
import runpy
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

GROUPS = ("locked", "handheld", "soft")


class Score(NamedTuple):
    """Errors in percent, and the CPU seconds for each frame."""

    area: float
    edge: float
    flicker: float
    seconds: float

    def __str__(self) -> str:
        return f"{self.area:.1f} / {self.edge:.1f} / {self.flicker:.1f}"


Scores = Mapping[str, Score]
"""By the shot's name."""

Matting = Callable[[Path, Path, Path], object]
"""Given a shot's folder, a pattern for its mattes and an empty cache folder, writes the mattes."""


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("bench", type=Path, help="the folder that holds score.py, shots/ and clips/")
    return parser


def shots(bench: Path) -> list[Path]:
    return sorted(path for path in (bench / "shots").iterdir() if path.is_dir())


def score(bench: Path, shot: Path, mattes: Path) -> tuple[float, float, float]:
    """Area, edge and flicker of a folder of one shot's mattes, by the benchmark's score.py."""
    area, edge, flicker = runpy.run_path(str(bench / "score.py"))["score"](shot, mattes)
    return float(area), float(edge), float(flicker)


def compared(shot: Path, matte: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A matte and its 8-bit truth, as score.py compares them."""
    if shot.name.startswith("soft"):
        return matte, truth / np.float32(255)
    return ((matte > 0.5) & (truth != 170)).astype(np.float32), (truth != 170) * truth / np.float32(255)


def area_error(shot: Path, matte: np.ndarray, truth: np.ndarray) -> float:
    """score.py's area error of one frame, for mattes that are not on disk or that change a few at a time."""
    matte, truth = compared(shot, matte, truth)
    return float(100 * np.abs(matte - truth).sum() / np.maximum(matte, truth).sum())


def measure(bench: Path, matting: Matting) -> Scores:
    """Matte every shot from nothing, and score it."""
    scores = {}
    for shot in shots(bench):
        with tempfile.TemporaryDirectory() as scratch:
            mattes, start = Path(scratch, "mattes"), time.process_time()
            matting(shot, mattes / "matte.####.exr", Path(scratch, "cache"))
            seconds = (time.process_time() - start) / len(list(mattes.iterdir()))
            scores[shot.name] = Score(*score(bench, shot, mattes), seconds)
    return scores


def mean(scores: Scores, group: str = "") -> Score:
    chosen = [one for name, one in scores.items() if name.startswith(group)]
    return Score(*map(fmean, zip(*chosen, strict=True)))


def print_table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown."""
    print(f"| {' | '.join(head)} |\n{'|---' * len(head)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def print_means(results: Mapping[str, Scores]) -> None:
    """A row for each run: area / edge / flicker by group and over all shots."""
    rows = (
        (name, *(mean(scores, group) for group in GROUPS), mean(scores), f"{1000 * mean(scores).seconds:.0f}")
        for name, scores in results.items()
    )
    print_table(("", *GROUPS, "all", "CPU ms a frame"), rows)


def print_areas(results: Mapping[str, Scores]) -> None:
    """A row for each shot: its area error in each run."""
    names = next(iter(results.values()))
    print_table(("", *results), ((name, *(f"{run[name].area:.1f}" for run in results.values())) for name in names))
