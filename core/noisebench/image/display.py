"""Any image as 8-bit RGB for a person to look at."""

import cv2
import numpy as np

from noisebench.image.arrays import Image
from noisebench.image.channels import Bayer
from noisebench.image.encoding import Encoding, infer_white

_DEMOSAIC = {
    "RGGB": cv2.COLOR_BayerRGGB2RGB,
    "BGGR": cv2.COLOR_BayerBGGR2RGB,
    "GRBG": cv2.COLOR_BayerGRBG2RGB,
    "GBRG": cv2.COLOR_BayerGBRG2RGB,
}


def demosaic(mosaic: Image, bayer: Bayer) -> Image:
    """Bilinear RGB from a uint8 or uint16 mosaic."""
    return cv2.cvtColor(mosaic, _DEMOSAIC[bayer])


def to_display(image: Image, encoding: Encoding) -> Image:
    """`(H, W, 3)` uint8. 8-bit data is shown as stored; deeper data is taken as linear."""
    if image.dtype != np.uint8:
        black = encoding.black_level or 0.0
        span = max((encoding.white_level or infer_white(image)) - black, 1e-12)
        linear = np.clip(np.nan_to_num((image.astype(np.float32) - black) / span), 0, 1)
        image = (255 * linear ** np.float32(1 / 2.2) + 0.5).astype(np.uint8)
    if encoding.bayer:
        return demosaic(image, encoding.bayer)
    return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
