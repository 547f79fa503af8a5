"""CPU time of the paper's method on one thread: classifying beside OpenCV's MOG2, and the whole job at 720x576."""

import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import segengine
from benchmarks import scoring
from segengine.arrays import UNKNOWN, Lab
from segengine.classify import equations, orchard_bouman, sampling
from segengine.classify.blocks import Grid
from segengine.classify.lab import to_lab
from segengine.footage import open_images, open_plate, write_srgb
from segengine.settings import PAPER_ROUNDS, Classifier

CLIP, CLIP_FRAMES, REPEATS = "tabletop-1080p.mp4", 12, 5
SHOT, PAL = "soft-trolls", (720, 576)
PAPER_SECONDS = 8


def fitted(lab: Lab, grid: Grid) -> orchard_bouman.Mixtures:
    """A full mixture for every block, from a frame's own colours. The time does not depend on what they are."""
    blocks = grid.blocks(lab.shape, None).ravel()
    known = sampling.BlockList.join([(blocks, lab.reshape(-1, 3))], grid.count)
    counts = np.diff(known.starts).reshape(grid.rows, grid.columns)
    boxes = sampling.plan(counts, np.arange(grid.count), grid.block_size**2).boxes
    return orchard_bouman.fit(known, boxes, grid.columns, Classifier())


def seconds_each(work: Callable[[np.ndarray], object], frames: Sequence[np.ndarray]) -> float:
    start = time.thread_time()
    for frame in frames:
        work(frame)
    return (time.thread_time() - start) / len(frames)


def beside_mog2(clip: Path) -> None:
    cv2.setNumThreads(1)
    plate = open_plate(clip)
    pictures = [plate.read(frame) for frame in plate.frames[:CLIP_FRAMES]]
    labs, grid = [to_lab(picture.linear()) for picture in pictures], Grid.over(plate.size, Classifier.block_size)
    models = equations.Models(grid, np.arange(grid.count), fitted(labs[0], grid), fitted(labs[-1], grid))
    classify = partial(equations.classify, hint=np.full(plate.size[::-1], UNKNOWN, np.uint8), models=models)
    mog2, pixels = cv2.createBackgroundSubtractorMOG2(), [picture.pixels for picture in pictures]
    # In turns, so that a busy machine slows both alike. The first turn loads kernels and starts MOG2's model.
    turns = [(seconds_each(classify, labs), seconds_each(mog2.apply, pixels)) for _ in range(1 + REPEATS)]
    ours, theirs = np.min(turns[1:], axis=0)
    row = f"{1000 * ours:.1f} ms", f"{1000 * theirs:.1f} ms", f"{ours / theirs:.2f}"
    scoring.print_table(("equations 1 to 4", "MOG2", "ratio"), [row])


def resize(shot: Path, folder: Path) -> int:
    """Write the shot's plate and hints at the paper's size, and count the frames."""
    plate = open_plate(shot / "plate")
    hints = open_images(shot / "hints", plate)
    for frame in plate.frames:
        write_srgb(folder / f"plate/{frame}.png", cv2.resize(plate.read(frame).pixels, PAL))
        write_srgb(folder / f"hints/{frame}.png", cv2.resize(hints.hint(frame), PAL, interpolation=cv2.INTER_NEAREST))
    return len(plate.frames)


def job_seconds(folder: Path, rounds: int) -> float:
    """From files to files, with an empty cache."""
    with tempfile.TemporaryDirectory() as scratch:
        out, start = Path(scratch, "matte.####.exr"), time.process_time()
        segengine.matte(
            folder / "plate", out, hints=folder / "hints", method="paper", rounds=rounds, cache=scratch, workers=1
        )
        return time.process_time() - start


def whole_job(shot: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        count = resize(shot, Path(scratch))
        rows = [
            (name, f"{min(job_seconds(Path(scratch), rounds) for _ in range(2)) / count:.3f}")
            for name, rounds in (("one pass", 0), (f"{PAPER_ROUNDS} rounds (default)", PAPER_ROUNDS))
        ]
    scoring.print_table(("720x576", "CPU s a frame"), [*rows, ("the paper, on a 2.4 GHz Xeon", PAPER_SECONDS)])


def main() -> None:
    bench = scoring.arguments(__doc__).parse_args().bench
    beside_mog2(bench / "clips" / CLIP)
    whole_job(bench / "shots" / SHOT)


if __name__ == "__main__":
    main()
