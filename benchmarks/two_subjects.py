"""A generated shot of two people who cross, with fingers and hair, at 720p and at 4K."""

import tempfile
import time
from pathlib import Path

import numpy as np

import segengine
from benchmarks import scoring
from segengine.footage import open_images, write_srgb
from segengine.shot.shot_file import PlateRef, Shape, Shot, Subject
from segengine.synthetic.demo import demo_scene, demo_shapes

_LENGTH = 20
_NAMES = ("front", "back")


def measure(size: tuple[int, int], folder: Path) -> list[str]:
    scene, subjects, truths = demo_scene(size, _LENGTH, subjects=2), [], []
    for t in range(_LENGTH):
        frame = scene.render(t)
        write_srgb(folder / "plate" / f"plate.{t}.png", frame.plate)
        truths.append([alpha.astype(np.float16) for alpha in frame.alphas])
    for index, name in enumerate(_NAMES):
        outer, inner = ({t: polygon.tolist() for t, polygon in keys.items()} for keys in demo_shapes(scene, index))
        shapes = Shape(kind="outer", keys=outer), *(Shape(kind="inner", keys={t: inner[t]}) for t in inner)
        subjects.append(Subject(name=name, shapes=shapes))
    start = time.process_time()
    shot = Shot(plate=PlateRef(path=folder / "plate"), subjects=tuple(subjects))
    segengine.matte(shot, folder / "{subject}" / "matte.#.exr", cache=folder / "cache")
    seconds, errors, most = (time.process_time() - start) / _LENGTH, [], 0.0
    for t, pair in enumerate(truths):
        mattes = [open_images(folder / name).mask(t) for name in _NAMES]
        errors.append(
            [np.abs(one - truth).sum() / np.maximum(one, truth).sum() for one, truth in zip(mattes, pair, strict=True)]
        )
        most = max(most, float((mattes[0] + mattes[1]).max()))
    return [*(f"{100 * error:.2f}" for error in np.mean(errors, axis=0)), f"{most:.3f}", f"{seconds:.2f}"]


def main() -> None:
    rows = []
    for size in ((1280, 720), (3840, 2160)):
        with tempfile.TemporaryDirectory() as scratch:
            rows.append([f"{size[0]}x{size[1]}", *measure(size, Path(scratch))])
    scoring.print_table(
        ("", *(f"area %, {name}" for name in _NAMES), "largest sum of both alphas", "CPU s a frame"), rows
    )


if __name__ == "__main__":
    main()
