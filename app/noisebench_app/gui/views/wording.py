"""Numbers and profiles in words."""

from typing import TYPE_CHECKING

from noisebench.model.capture import differences
from noisebench.model.profile import Profile
from noisebench_app.gui.engine.state import SourceState

if TYPE_CHECKING:
    from noisebench.measure.calibration import Snapshot


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def plus_minus(share: float) -> str:
    return f"±{share:.1%}" if share < 0.1 else f"±{share:.0%}"


def titled(name: str) -> str:
    """A setting's name as a label: "white_balance" is "White balance"."""
    return name.replace("_", " ").capitalize()


def progress(snapshot: "Snapshot", state: SourceState) -> tuple[str, float]:
    """How far a run has come, in words and as a share."""
    from noisebench.measure.calibrate import MOST_LIVE_FRAMES
    from noisebench.measure.calibration import LEAST_LIVE_FRAMES, TARGET_PRECISION

    precision, seen = snapshot.precision, snapshot.seen
    if not state.live:
        total = f" of {state.length:,}" if state.length else ""
        reached = f", {plus_minus(precision)}" if precision else ""
        return f"{seen:,}{total} frames{reached}", seen / state.length if state.length else 0
    if not precision:
        return "No result yet", seen / MOST_LIVE_FRAMES
    # Precision improves with the square root of the frames.
    share = min((TARGET_PRECISION / precision) ** 2, snapshot.frames / LEAST_LIVE_FRAMES)
    goal = f" → {plus_minus(TARGET_PRECISION)}" if precision > TARGET_PRECISION else ", checking"
    return f"{plus_minus(precision)}{goal}", max(share, seen / MOST_LIVE_FRAMES)


def mismatch(state: SourceState, profile: Profile) -> str:
    """Why `profile` may not describe the source as it is now; empty if nothing says so."""
    capture = profile.capture
    other_source = capture.source not in ("", state.name)
    if other_source and state.live:
        reason = f"The profile in use is of {capture.source}, not of this camera."
    elif changes := differences(state.settings, capture.settings):
        reason = f"The settings now differ from the profile's: {'; '.join(changes)}."
    elif other_source:
        return (
            f"The profile in use is of {capture.source}. "
            "The previews hold only if this is the same camera, with the same settings."
        )
    else:
        return ""
    return f"{reason} Measure again before you trust the previews."
