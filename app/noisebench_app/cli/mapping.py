"""`edges` and `tonemap`: commands that turn images into images."""

import sys
from argparse import Namespace
from collections.abc import Callable

import numpy as np

import noisebench as nb
from noisebench.errors import NoisebenchError
from noisebench.image.arrays import Image
from noisebench.image.encoding import Picture
from noisebench.model.record import explained
from noisebench.sources import read_picture
from noisebench_app.cli.batch import Job, holdable_depths, run
from noisebench_app.cli.options import levels, with_dark
from noisebench_app.cli.outputs import check_output


def edges(options: Namespace) -> None:
    def prepare(first: Picture) -> Job:
        profile = profile_for(first)
        return lambda picture: (
            nb.detect_edges(
                picture, profile, confidence=options.confidence, method=options.method
            ).mask
        )

    check_output(options.output, [options.input, options.profile, options.dark])
    profile_for = _profiles(options)
    run(options.input, options.output, prepare, levels(options), estimating=not options.profile)


def tonemap(options: Namespace) -> None:
    from noisebench.tone import ToneMapper, histogram

    def prepare(first: Picture) -> Job:
        profile = profile_for(first)
        prior = histogram(clean, profile) if clean else None
        mapper = ToneMapper(profile, curve, compensation=options.compensation, prior=prior)
        dtype = _depth(options, first.pixels)
        return lambda picture: mapper.map(picture, denoise=options.denoise, dtype=dtype)

    check_output(options.output, [options.input, options.profile, options.prior, options.dark])
    profile_for = _profiles(options)
    curve = _curve(options)
    clean = read_picture(options.prior, **levels(options)) if options.prior else None
    suffix = ".tif" if options.depth == "float" else ".png"
    run(
        options.input,
        options.output,
        prepare,
        levels(options),
        suffix=suffix,
        estimating=not options.profile,
    )


def _profiles(options: Namespace) -> Callable[[Picture], nb.Profile]:
    """What gives each picture its profile."""
    if not options.profile:
        return lambda picture: with_dark(_estimate(picture), options)
    profile = with_dark(nb.Profile.load(options.profile), options)
    with explained(f"The levels given do not suit {options.profile}"):
        if options.black_level is not None:
            profile = profile.replace(black_level=options.black_level)
        if options.white_level is not None:
            profile = profile.replace(white_level=options.white_level, white_level_inferred=False)
    return lambda _: profile


def _estimate(picture: Picture) -> nb.Profile:
    from noisebench.measure.single import NoNoiseError, estimate, noiseless

    try:
        return estimate(picture)
    except NoNoiseError:
        print("The image shows no noise, so only rounding is allowed for.", file=sys.stderr)
        return noiseless(picture)


def _curve(options: Namespace) -> "nb.Gamma | nb.Log | nb.Hill":
    if options.hill and len(options.hill) > 2:
        raise NoisebenchError("--hill takes a midpoint and an exponent, such as 0.18,1.")
    if options.hill:
        return nb.Hill(*options.hill)
    return nb.Gamma(options.gamma) if options.log is None else nb.Log(options.log)


def _depth(options: Namespace, image: Image) -> str:
    """The depth asked for; else the one nearest the image's that the output's format holds."""
    if options.depth:
        return {"8": "uint8", "16": "uint16", "float": "float32"}[options.depth]
    return min(
        holdable_depths(options.output),
        key=lambda name: abs(np.dtype(name).itemsize - image.itemsize),
    )
