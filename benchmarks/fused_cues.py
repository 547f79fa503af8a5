"""What each group of cues adds: the area error of the coarse mattes, with that group hidden from the network."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks import hint_styles, scoring
from segengine.api.shots import open_job
from segengine.arrays import Box, Floats
from segengine.fuse import sweeps
from segengine.fuse.channels import GROUPS
from segengine.fuse.coarse import Coarse
from segengine.fuse.stage import Stage, Stretch
from segengine.network import Cues, shipped


def area_error(shot: Path, stretch: Stretch, hidden: Sequence[int]) -> float:
    def judge(_stage: Stage, _t: int, cues: Cues) -> Floats:
        cues[list(hidden)] = 0
        return shipped("fusion")(cues)

    coarse = Coarse.of(sweeps.solve(stretch, judge))
    truths = [truth for _, truth in hint_styles.images(shot / "truth")]
    mattes = (coarse.enlarged(matte, Box.of(truths[0]), 1) / np.float32(255) for matte in coarse.mattes)
    return float(np.mean([scoring.area_error(shot, *pair) for pair in zip(mattes, truths, strict=True)]))


def main() -> None:
    errors: dict[str, dict[str, float]] = {name: {} for name in ("nothing", *GROUPS)}
    for shot in scoring.shots(scoring.arguments(__doc__).parse_args().bench):
        with tempfile.TemporaryDirectory() as cache:
            job = open_job(shot / "plate", hints=shot / "hints", cache=cache)
            proxies = [job.prepared.proxy(frame) for frame in job.plate.frames]
            hints = [job.hints[0].small(frame) for frame in job.plate.frames]
            stretch = Stretch(proxies.__getitem__, hints, [job.prepared.step(frame) for frame in job.plate.frames[1:]])
            for name, by_shot in errors.items():
                by_shot[shot.name] = area_error(shot, stretch, GROUPS.get(name, ()))
    groups = (*scoring.GROUPS, "")
    rows = (
        (
            name,
            *(f"{np.mean([one for shot, one in by_shot.items() if shot.startswith(group)]):.1f}" for group in groups),
        )
        for name, by_shot in errors.items()
    )
    scoring.print_table(("hidden", *scoring.GROUPS, "all"), rows)


if __name__ == "__main__":
    main()
