import numpy as np

from noisebench.image.encoding import Encoding, Picture
from noisebench_app.gui.engine.warmup import FrameKind, warm_up_measuring, warm_up_previews


def test_the_warm_up_works_on_frames_like_the_sources():
    kind = FrameKind.of(Picture(np.zeros((8, 8), np.uint16), Encoding("GRBG")))
    picture, profile = warm_up_measuring(kind)
    warm_up_previews(picture, profile)
    assert FrameKind.of(picture) == kind
    assert len(profile.channels) == 4
