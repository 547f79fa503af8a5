"""Alpha from one picture and a trimap, beside pymatting's closed-form matting. Both read files and write one."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pymatting

import segengine
from benchmarks import scoring
from segengine.footage import open_images


def ours(image: Path, trimap: Path, out: Path) -> None:
    with tempfile.TemporaryDirectory() as cache:
        segengine.matte(image, out, hints=trimap, cache=cache, workers=1)


def closed_form(image: Path, trimap: Path, out: Path) -> None:
    alpha = pymatting.estimate_alpha_cf(
        pymatting.load_image(str(image), "RGB"), pymatting.load_image(str(trimap), "GRAY")
    )
    pymatting.save_image(str(out), alpha)


def read(path: Path) -> np.ndarray:
    images = open_images(path)
    return images.mask(images.frames[0])


def measure(method: Callable[[Path, Path, Path], None], stills: Path, name: str) -> tuple[float, float]:
    """The sum of absolute errors in thousands, and CPU seconds."""
    with tempfile.TemporaryDirectory() as scratch:
        start = time.process_time()
        method(stills / "image" / name, stills / "trimap" / name, Path(scratch, name))
        seconds = time.process_time() - start
        return float(np.abs(read(Path(scratch, name)) - read(stills / "truth" / name)).sum()) / 1000, seconds


def main() -> None:
    stills = scoring.arguments(__doc__).parse_args().bench / "stills"
    names = sorted(path.name for path in (stills / "image").iterdir())
    # The first picture once more, unrecorded, so that neither pays for compiling.
    rows = np.array(
        [[*measure(ours, stills, name), *measure(closed_form, stills, name)] for name in [names[0], *names]]
    )[1:]
    table = zip([*names, "mean"], [*rows.round(2), rows.mean(axis=0).round(2)], strict=True)
    scoring.print_table(("", "our error", "our CPU s", "its error", "its CPU s"), ((name, *row) for name, row in table))
    error, seconds = rows[:, :2].mean(axis=0) / rows[:, 2:].mean(axis=0)
    print(f"Ours has {error:.2f} of the error, in {seconds:.2f} of the time.")


if __name__ == "__main__":
    main()
