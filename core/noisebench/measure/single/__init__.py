"""A profile from one image."""

from noisebench.measure.single.auto import measure
from noisebench.measure.single.paper import published_line
from noisebench.image.channels import channel_names, planes
from noisebench.image.encoding import infer_step, infer_white
from noisebench.model.profile import Profile


def estimate(image, *, method="auto", bayer=None, black_level=None, white_level=None) -> Profile:
    from noisebench.sources import read_picture

    pixels, encoding = read_picture(image, bayer=bayer, black_level=black_level, white_level=white_level)
    names, parts = channel_names(pixels, encoding.bayer), planes(pixels, encoding.bayer)
    step, white = infer_step(pixels), encoding.white_level or infer_white(pixels)
    if method == "paper":
        noise = tuple(published_line(n, p, step) for n, p in zip(names, parts))
    else:
        noise = measure(parts, names, encoding.black_level or 0, white, step)
    return Profile(method="single-image", bayer=encoding.bayer, black_level=encoding.black_level, white_level=white, white_level_inferred=not encoding.white_level, step=step, noise=noise)
