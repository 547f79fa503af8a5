"""A scripted operator who puts one short stroke in the largest wrong region of the worst frame, again and again.

It also says how much of the error, before any stroke, lies in the frames that doubt ranks first.
"""

import tempfile
from pathlib import Path
from typing import NamedTuple

import cv2
import matplotlib.pyplot as plt
import numpy as np

import segengine
from benchmarks import hint_styles, scoring
from segengine.footage import open_images
from segengine.shot.shot_file import CorrectionStroke, PlateRef, Shot, Subject

STROKES = 10


class Outcome(NamedTuple):
    errors: list[float]
    """The area error before any stroke, and after each."""
    by_doubt: float
    """The share of the wrong pixels in the top fifth of frames by doubt."""
    at_best: float


def stroke_for(frame: int, wrong: np.ndarray, longest: float) -> CorrectionStroke:
    """`wrong` is truth less matte. The stroke is a straight line through the region's thickest place, inside it."""
    regions = []
    for kind, side in (("foreground", wrong > 0.5), ("background", wrong < -0.5)):
        _, labels, stats, _ = cv2.connectedComponentsWithStats(side.view(np.uint8))
        regions += [(stats[label, 4], kind, labels, label) for label in range(1, len(stats))]
    _, kind, labels, label = max(regions, key=lambda region: region[0])
    depth = cv2.distanceTransform(np.pad(labels == label, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    middle, radius = np.array(np.unravel_index(depth.argmax(), depth.shape))[::-1], min(0.6 * float(depth.max()), 4)

    def end(heading: np.ndarray) -> np.ndarray:
        points = (middle + np.arange(longest / 2)[:, None] * heading).round().astype(int)
        x, y = points.clip(0, np.array(depth.shape[::-1]) - 1).T
        return points[np.logical_and.accumulate(depth[y, x] >= radius)][-1] + 0.5

    headings = (np.array([np.cos(angle), np.sin(angle)]) for angle in np.arange(12) * np.pi / 12)
    ends = max(((end(one), end(-one)) for one in headings), key=lambda pair: np.linalg.norm(pair[0] - pair[1]))
    return CorrectionStroke(kind=kind, frame=frame, points=[point.tolist() for point in ends], radius=radius)


def operate(shot: Path, scratch: Path) -> Outcome:
    truths, strokes, errors, wrong, shares = dict(hint_styles.images(shot / "truth")), [], {}, {}, (0.0, 0.0)
    history: list[float] = []

    def rescore(frame: int, written: list[Path]) -> None:
        for path in written:
            matte = open_images(path).mask(frame)
            errors[frame], wrong[frame] = (
                scoring.area_error(shot, matte, truths[frame]),
                np.subtract(*scoring.compared(shot, matte, truths[frame])[::-1]),
            )

    for count in range(STROKES + 1):
        subject = Subject(name="subject", hints=shot / "hints", corrections=tuple(strokes))
        whole = Shot(plate=PlateRef(path=shot / "plate"), subjects=(subject,))
        report = segengine.matte(whole, scratch / "matte.####.exr", cache=scratch / "cache", finished=rescore)
        history.append(float(np.mean(list(errors.values()))))
        if not count:
            pixels, fifth = {frame: float(np.abs(one).sum()) for frame, one in wrong.items()}, round(len(truths) / 5)
            tops = [pixels[doubt.frame] for doubt in report.doubts[:fifth]], sorted(pixels.values())[-fifth:]
            shares = sum(tops[0]) / sum(pixels.values()), sum(tops[1]) / sum(pixels.values())
        worst = max(errors, key=lambda frame: errors[frame])
        strokes.append(stroke_for(worst, wrong[worst], 0.06 * max(wrong[worst].shape)))
    return Outcome(history, *shares)


def plot(outcomes: dict[str, Outcome], path: Path) -> None:
    figure, axes = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    for colour, group in enumerate(scoring.GROUPS):
        errors = np.array([one.errors for name, one in outcomes.items() if name.startswith(group)])
        axes.plot(errors.T, color=f"C{colour}", alpha=0.25, linewidth=1)
        axes.plot(errors.mean(axis=0), color=f"C{colour}", label=group, linewidth=2)
    axes.plot(np.mean([one.errors for one in outcomes.values()], axis=0), "k", label="all", linewidth=2.5)
    axes.set(xlabel="strokes", ylabel="area error, %", xlim=(0, STROKES), ylim=(0, None))
    axes.legend(frameon=False, ncols=4)
    figure.savefig(path)


def main() -> None:
    parser = scoring.arguments(__doc__)
    parser.add_argument("--plot", type=Path, default=Path("docs/images/corrections.png"))
    arguments, outcomes = parser.parse_args(), {}
    for shot in scoring.shots(arguments.bench):
        with tempfile.TemporaryDirectory() as scratch:
            outcomes[shot.name] = operate(shot, Path(scratch))
    rows = {
        name: [*np.take(one.errors, [0, 1, 3, STROKES]), 100 * one.by_doubt, 100 * one.at_best]
        for name, one in outcomes.items()
    }
    rows["mean"] = list(np.mean(list(rows.values()), axis=0))
    head = (
        "",
        "area %",
        "1 stroke",
        "3 strokes",
        f"{STROKES} strokes",
        "% wrong in top fifth by doubt",
        "in the worst fifth",
    )
    scoring.print_table(head, ((name, *(f"{value:.1f}" for value in row)) for name, row in rows.items()))
    steps = np.diff([one.errors for one in outcomes.values()])
    print(f"{(steps > 0).sum()} of {steps.size} strokes made their shot worse, by at most {steps.max():.2f} points.")
    plot(outcomes, arguments.plot)


if __name__ == "__main__":
    main()
