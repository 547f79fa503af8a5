"""A generated shot, matted from a shot file as a user's own would be."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from segengine.api.mattes import matte
from segengine.api.running import PathLike, Report
from segengine.api.shots import open_job
from segengine.errors import SegengineError
from segengine.footage import write_srgb
from segengine.footage.sequence import PICTURES
from segengine.hints import picking, thresholds
from segengine.settings import DEMO_FOLDER
from segengine.shot.pictures import unmixed
from segengine.shot.shot_file import PlateRef, Shape, Shot, Subject, load_shot, save_shot
from segengine.shot.workers import Progress, threads
from segengine.synthetic.demo import demo_scene, demo_shapes
from segengine.synthetic.scene import Scene

_FIRST_FRAME = 1001
_SHOWN = _FIRST_FRAME + 8
_NAME = "demo walker"


def demo(
    folder: PathLike = DEMO_FOLDER,
    *,
    cache: PathLike | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Write plate/, shot.json, matte.####.exr, and demo.png, which shows plate, hints, preview and result."""
    folder = Path(folder)
    _require_free(folder)
    scene = demo_scene()
    if progress:
        progress("Generating the shot", 0, scene.length)
    save_shot(_shot(scene, folder), folder / "shot.json")

    def film(t: int) -> None:
        write_srgb(folder / "plate" / f"plate.{_FIRST_FRAME + t}.png", scene.render(t).plate)

    with threads(workers, progress) as pool:
        pool.each("Generating the shot", film, range(scene.length))
    report = matte(folder / "shot.json", folder / "matte.####.exr", cache=cache, workers=workers, progress=progress)
    write_srgb(folder / "demo.png", _contact_sheet(folder / "shot.json", cache, workers))
    return replace(report, files=(*report.files, folder.absolute() / "demo.png"))


def _require_free(folder: Path) -> None:
    """The demo's names are those that a real shot would have too."""
    taken = [path for name in ("shot.json", "plate", "demo.png", "matte.*.exr") for path in folder.glob(name)]
    try:
        ours = not taken or load_shot(folder / "shot.json").subjects[0].name == _NAME
    except SegengineError:
        ours = False
    if not ours:
        raise SegengineError(f"{taken[0]}: is not from an earlier demo, and would be replaced. Give an empty folder.")
    # A folder with two sequences in it can no longer be given as a plate.
    frames = sorted(path for path in folder.glob("[!.]*[0-9].*") if path.suffix.lower() in PICTURES)
    if frames and not taken:
        raise SegengineError(
            f"{frames[0]}: is not from an earlier demo, and would be mixed with it. Give an empty folder."
        )


def _shot(scene: Scene, folder: Path) -> Shot:
    outer, inner = (
        {_FIRST_FRAME + t: polygon.round().tolist() for t, polygon in keys.items()} for keys in demo_shapes(scene)
    )
    shapes = Shape(kind="outer", keys=outer), *(Shape(kind="inner", keys={frame: inner[frame]}) for frame in inner)
    return Shot(plate=PlateRef(path=folder / "plate"), subjects=(Subject(name=_NAME, shapes=shapes),))


def _contact_sheet(shot_file: Path, cache: PathLike | None, workers: int | None) -> np.ndarray:
    job = open_job(shot_file, cache=cache)
    with threads(workers) as pool:
        fused = job.solve(pool)[0].classified
        maps = open_job(shot_file, method="paper", cache=cache).solve(pool)[0].classified.maps(_SHOWN)
    picture, alpha = job.plate.read(_SHOWN), fused.c(_SHOWN)
    subject = 255 * unmixed(job.plate, fused, _SHOWN, picture, alpha).clip(0, 1)
    checks = np.add.outer(np.arange(alpha.shape[0]) // 20, np.arange(alpha.shape[1]) // 20) % 2 * 30 + 110
    panels = {
        "plate": picture.pixels,
        "hints": picture.pixels * 0.4 + job.hints[0].at(_SHOWN)[..., None] * 0.6,
        "preview: colour alone": thresholds.preview(maps, picking.pick_thresholds(picking.unknown_pixels(maps))),
        "result": subject * alpha[..., None] + (checks * (1 - alpha))[..., None],
    }
    tiles = [np.array(panel, np.uint8) for panel in panels.values()]
    for tile, title in zip(tiles, panels, strict=True):
        cv2.putText(tile, title, (16, 36), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (255, 255, 255), 2, cv2.LINE_AA)
    return np.vstack([np.hstack(tiles[:2]), np.hstack(tiles[2:])])
