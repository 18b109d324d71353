"""What became of the frames that arrived: repeated, covered, moved or in use."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field

from noisebench.errors import MeasurementError
from noisebench.image.arrays import Image
from noisebench.measure.guards.findings import finding
from noisebench.model.findings import Finding

_REMEMBERED_FRAMES = 1024
_LEAST_STILL = 12  # Frames: with this many in use, the share that was lost no longer matters.


@dataclass
class Tally:
    """Counts of frames, unless they say otherwise."""

    seen: int = 0
    repeated: int = 0
    moved: int = 0
    retired: int = 0
    """Measured at an earlier position."""
    positions: int = 0
    """Times that the run went on from a new position."""
    slips: int = 0
    """Those of them that were no single jolt, but part of a motion that goes on."""
    largest_move: float = 0.0
    """Pixels."""
    _fingerprints: OrderedDict[int, None] = field(default_factory=OrderedDict)

    @property
    def distinct(self) -> int:
        return self.seen - self.repeated

    def is_new(self, sample: Image) -> bool:
        """Count a frame. A driver's ring of buffers, or a looped clip, repeats older ones too."""
        is_new = self.remember(sample)
        self.seen += 1
        self.repeated += not is_new
        return is_new

    def remember(self, sample: Image) -> bool:
        """`False` if `sample` was known already."""
        fingerprint = hash(sample[:, :, ::4].tobytes())
        if fingerprint in self._fingerprints:
            return False
        self._fingerprints[fingerprint] = None
        if len(self._fingerprints) > _REMEMBERED_FRAMES:
            self._fingerprints.popitem(last=False)
        return True

    def count_move(self, distance: float) -> None:
        self.moved += 1
        self.largest_move = max(self.largest_move, distance)

    def count_new_position(self, *, is_jolt: bool) -> None:
        """The frame that moved last is in use after all."""
        self.moved -= 1
        self.positions += 1
        self.slips += not is_jolt

    def refuse_motion(self, used: int) -> None:
        """Raise if the scene held still for too few frames, or keeps slipping."""
        if used < max(2, min(_LEAST_STILL, 0.45 * self.distinct)) or self.slips > 1 + used / 40:
            how = f"by up to {self.largest_move:.0f} px" if self.largest_move else "or changes"
            raise MeasurementError(
                f"The scene moves {how} from frame to frame, and motion cannot be told from noise. "
                "Fix the camera on a tripod, keep the scene still, and measure again."
            )

    def findings(self, held: int, restless: float = 0.0) -> Iterator[Finding]:
        """The current view `held` frames, and the share `restless` of it keeps moving."""
        if self.repeated:
            share = self.repeated / self.seen
            message = (
                f"{self.repeated} of {self.seen} frames ({share:.0%}) were exact repeats, "
                "and were left out."
            )
            yield finding("repeated frames", share, message)
        if covered := self.distinct - self.moved - self.retired - held:
            message = (
                f"Something passed through the view in {covered} of {self.seen} frames, "
                "which were left out."
            )
            yield finding("occlusion", covered, message)
        elif restless:
            message = f"Something moves in {restless:.1%} of the measured area, which was left out."
            yield finding("occlusion", restless, message)
        if self.largest_move:
            sequel = "went on from the new position" if self.positions else "left those frames out"
            message = f"The picture jumped by up to {self.largest_move:.0f} px. The run {sequel}."
            yield finding("bump", self.largest_move, message)
