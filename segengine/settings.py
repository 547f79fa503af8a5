"""Every setting and its default. The command line and the shot file take them from here."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Method: TypeAlias = Literal["paper"]
Sampling: TypeAlias = Literal["shot", "frame"]


@dataclass(frozen=True)
class Classifier:
    """Hillman and Hannah's classifier (sections 3 and 6)."""

    block_size: int = 6
    """S: the pixels of an S x S block share their colour models."""
    clusters: int = 5
    """K: clusters in each mixture."""
    samples: int = 256
    """The sampling box grows until it holds this many known pixels."""
    covariance_floor: float = 0.25
    """Added to each variance, in Lab units squared, so that a flat colour still has a volume."""
    sampling: Sampling = "shot"
    """Where foreground samples come from: every frame, or the frame being classified."""


@dataclass(frozen=True)
class Settings:
    """How a shot is solved."""

    method: Method = "paper"
    stabilize: bool = False
    """Under `paper`, classify in a view that holds the background still."""
    classifier: Classifier = Classifier()
