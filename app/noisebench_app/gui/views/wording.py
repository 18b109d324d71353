"""Numbers and profiles in words."""

from noisebench.model.profile import Profile

_METHODS = {
    "chart": "Measured on the chart",
    "scene": "Measured on the static scene",
    "emva": "Measured from an EMVA 1288 set",
    "merged": "Merged from several exposures",
    "single-image": "Estimated from one image",
    "paper": "Estimated from one image, as published",
    "ideal": "An ideal camera",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def plus_minus(share: float) -> str:
    return f"±{share:.1%}" if share < 0.1 else f"±{share:.0%}"


def titled(name: str) -> str:
    """A setting's name as a label: "white_balance" is "White balance"."""
    return name.replace("_", " ").capitalize()


def summary(profile: Profile) -> str:
    """How a profile was made and how far it can be trusted, a sentence a line."""
    capture = profile.capture
    frames = f", {counted(capture.frames, 'frame')}" if capture.frames > 1 else ""
    lines = [f"{_METHODS[profile.method]}{frames}."]
    if capture.rejected or capture.dropped:
        lines.append(f"{capture.rejected:,} left out, {capture.dropped:,} dropped.")
    if profile.precision is not None:
        lines.append(f"Variance known to {plus_minus(profile.precision)} (95%).")
    if spans := [channel.measured for channel in profile.noise if channel.measured]:
        low, high = max(span[0] for span in spans), min(span[1] for span in spans)
        if low < high:
            lines.append(f"Covers {_level(low)} to {_level(high)} DN; the rest is extrapolated.")
    if not profile.is_linear:
        lines.append("The noise follows a curve, not a line.")
    if settings := capture.settings:
        spelled = (
            f"{name.replace('_', ' ')} {value if isinstance(value, str) else format(value, 'g')}"
            for name, value in settings.items()
        )
        lines.append(f"Settings: {', '.join(spelled)}.")
    return "\n".join(lines)


def _level(level: float) -> str:
    return f"{level:,.0f}" if level >= 10 else f"{level:.2g}"
