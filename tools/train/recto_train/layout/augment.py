"""Changes to a prepared page that keep its layout, or change its class in a known way."""

from dataclasses import replace

import cv2
import numpy as np

from recto_train.layout.dataset import Sample
from recto_train.layout.labels import mirrored
from recto_train.layout.pages.basics import Dice, Pixels

_WHITE = (255, 255, 255)


def mirror(sample: Sample) -> Sample:
    labels = mirrored(sample.label), mirrored(sample.flipped_label)
    return Sample(cv2.flip(sample.image, 1), cv2.flip(sample.regions, 1), *labels, sample.traits)


def turn_over(sample: Sample) -> Sample:
    labels = sample.flipped_label, sample.label
    return Sample(cv2.flip(sample.image, 0), cv2.flip(sample.regions, 0), *labels, sample.traits)


def reflect(dice: Dice, sample: Sample) -> Sample:
    """Turning a page over is rarer than mirroring it, since running heads then lie at its foot."""
    if dice.chance(0.5):
        sample = mirror(sample)
    return turn_over(sample) if dice.chance(0.3) else sample


def mask_text(image: Pixels, length: float = 8, threshold: float = 0.8) -> Pixels:
    """The paper's narrow anisotropic Gaussian masking.

    Long white runs answer strongly to a Gaussian that is `length` long and 1 wide, lying or
    standing. They are kept, and every other pixel is inverted.
    """
    grey = image[..., 0]
    lying = cv2.GaussianBlur(grey, (0, 0), sigmaX=length, sigmaY=1)
    standing = cv2.GaussianBlur(grey, (0, 0), sigmaX=1, sigmaY=length)
    in_white_run = np.maximum(lying, standing) >= 255 * threshold
    return np.where(in_white_run[..., None], image, 255 - image)


def jitter(dice: Dice, sample: Sample) -> Sample:
    """A slightly different crop and weight of ink."""
    height, width = sample.regions.shape
    zoom_x, zoom_y = (dice.uniform(0.88, 1.04) if dice.chance(0.4) else 1 for _ in range(2))
    move = np.array(
        [
            [zoom_x, 0, round((1 - zoom_x) * width * dice.random()) + dice.randint(-4, 4)],
            [0, zoom_y, round((1 - zoom_y) * height * dice.random()) + dice.randint(-4, 4)],
        ],
        np.float32,
    )
    image = cv2.warpAffine(sample.image, move, (width, height), borderValue=_WHITE)
    shades = 255 * (1 - dice.scale(0.75, 1.25) * np.linspace(1, 0, 256) ** dice.scale(0.8, 1.25))
    return replace(
        sample,
        image=cv2.LUT(image, shades.clip(0, 255).astype(np.uint8)),
        regions=cv2.warpAffine(sample.regions, move, (width, height), flags=cv2.INTER_NEAREST),
    )
