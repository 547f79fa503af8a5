"""A shot with its files opened, and the way from each subject's hints to its classification."""

from dataclasses import dataclass
from pathlib import Path

from segengine.arrays import Transform
from segengine.classify.blocks import Grid
from segengine.errors import SegengineError
from segengine.footage import open_plate
from segengine.hints import picking
from segengine.shot import classification
from segengine.shot.cache import Cache
from segengine.shot.hinting import Drawn, Hints
from segengine.shot.prepare import Prepared
from segengine.shot.rounds import Classified, NextRound, sampled_maps
from segengine.shot.shot_file import Shot, Subject
from segengine.shot.views import stable_views
from segengine.shot.workers import Workers


@dataclass(frozen=True)
class Solved:
    """A subject after its last round."""

    subject: Subject
    classified: Classified
    ramp: tuple[float, float]
    """Soft alpha's low and high, where the subject sets none."""


class Job:
    def __init__(self, shot: Shot, cache: Cache, shot_file: Path | None = None) -> None:
        self.shot, self.cache = shot, cache
        self.plate = open_plate(shot.plate.path, shot.plate.colorspace, shot.plate.first_frame)
        self.prepared = Prepared(self.plate, cache)
        self.drawn = [
            Drawn(subject, self.plate, f"{shot_file}: subject {subject.name!r}" if shot_file else str(subject.hints))
            for subject in shot.subjects
        ]
        self.inputs = [*self.plate.files, *(file for drawn in self.drawn for file in drawn.files)]
        """What no output may overwrite."""

    def index_of(self, name: str) -> int:
        names = [subject.name for subject in self.shot.subjects]
        if name not in names:
            raise SegengineError(f"The shot has no subject {name!r}. Choose from {', '.join(map(repr, names))}.")
        return names.index(name)

    def solve(self, count: int, workers: Workers) -> list[Solved]:
        """The first `count` subjects: those in front are needed to hold out the ones behind."""
        views: dict[int, Transform] = {}
        size = self.plate.size
        if self.shot.settings.stabilize:
            views, size = stable_views(self.prepared, self.shot.tracks, self.drawn, workers)
        grid = Grid.over(size, self.shot.settings.classifier.block_size)

        def classify(hints: Hints) -> Classified:
            sampler = classification.Sampler(self.prepared, hints, self.shot.settings.classifier, grid, views)
            return classification.fit(sampler, workers)

        solved = []
        for subject, drawn in zip(self.shot.subjects[:count], self.drawn, strict=False):
            hints: Hints = drawn
            classified = classify(hints)
            for step in subject.rounds:
                picked = picking.pick_thresholds(sampled_maps(classified, self.prepared, workers))
                hints = NextRound(hints, classified, step, picked, self.prepared)
                classified = classify(hints)
            ramp = picking.pick_ramp(sampled_maps(classified, self.prepared, workers))
            solved.append(Solved(subject, classified, ramp))
        return solved
