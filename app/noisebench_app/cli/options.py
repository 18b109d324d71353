"""From the options that several commands share to what the library takes."""

from argparse import Namespace
from typing import Any

from noisebench.model.capture import Labels
from noisebench.model.profile import Profile


def levels(options: Namespace) -> dict[str, Any]:
    """Keyword arguments for `open_source` and `read_picture`."""
    from noisebench.sources import RawLayout

    return {
        "bayer": options.bayer,
        "black_level": options.black_level,
        "white_level": options.white_level,
        "raw": options.raw and RawLayout(*options.raw),
    }


def with_labels(profile: Profile, options: Namespace) -> Profile:
    typed = {name: getattr(options, name, None) for name in Labels.model_fields}
    # Bytes that the terminal could not decode would make the profile impossible to save.
    given = {name: text.encode(errors="replace").decode() for name, text in typed.items() if text}
    return profile.replace(labels=profile.labels.replace(**given))


def with_dark(profile: Profile, options: Namespace) -> Profile:
    if not options.dark:
        return profile
    from noisebench.measure.sensor import add_dark
    from noisebench.sources import open_source

    with open_source(options.dark, **levels(options)) as dark:
        return add_dark(profile, dark)
