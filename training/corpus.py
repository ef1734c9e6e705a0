"""Recordings as prepare.ts writes them, held on the device and played from anywhere at any speed."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from settings import LABEL_HOP, RATE
from torch import Tensor
from torch.nn import functional

# Twice the model's rate, so that a straight line between two samples is good enough.
STORED_RATE = 32_000
STORED_LABEL_HOP = STORED_RATE // 100


class Voice(NamedTuple):
    samples: Tensor  # clips × samples
    f0: Tensor  # clips × labels, in hertz; 0 when unvoiced
    trust: Tensor  # from 0 to 1


def without_steady_noise(samples: Tensor) -> Tensor:
    """Takes a recording's own background down by up to 16 dB, and all above the model's band off."""
    window = torch.hann_window(1024)
    spectra = torch.stft(samples, 1024, 256, window=window, return_complex=True)
    power = spectra.abs().square()
    energy = power.sum(0)
    noise = power[:, (energy <= energy.quantile(0.1)) & (energy >= energy.quantile(0.02))].mean(1, keepdim=True)
    smoothed = functional.avg_pool2d(power[None], (3, 5), 1, (1, 2))[0]
    gains = (1 - 1.5 * noise / (smoothed + 1e-12)).clamp(min=0.16) * (torch.arange(513) <= 256)[:, None]
    return torch.istft(spectra * gains, 1024, 256, window=window, length=len(samples))


def weight_of(path: Path) -> float:
    """A longer file is drawn more often, but not in proportion. So is a lower voice: most corpora are short of men."""
    weight = path.stat().st_size ** 0.5
    if not path.with_suffix(".f0").exists():
        return weight
    f0 = np.fromfile(path.with_suffix(".f0"), "<f2")[::2].astype(float)
    return weight / np.clip(np.median(f0[f0 > 0]) if f0.any() else 200, 100, 250) ** 1.2


class Corpus:
    """Each group of files is drawn equally often."""

    def __init__(self, groups: list[list[Path]]) -> None:
        samples, labels, weights = [], [], []
        for group in groups:
            weights.append(functional.normalize(torch.tensor([float(weight_of(path)) for path in group]), 1, 0))
            for path in group:
                sound = torch.as_tensor(np.fromfile(path, "<i2")) / 32768
                count = len(sound) // STORED_LABEL_HOP
                if path.with_suffix(".f0").exists():
                    sound = without_steady_noise(sound)
                    labels.append(torch.as_tensor(np.fromfile(path.with_suffix(".f0"), "<f2")).view(-1, 2)[:count])
                samples.append((sound / sound.std())[: count * STORED_LABEL_HOP].half())
        self.lengths = torch.tensor([len(sound) for sound in samples])
        self.starts = self.lengths.cumsum(0) - self.lengths
        self.bounds = torch.cat(weights).cumsum(0) / len(groups)
        self.samples = torch.cat(samples)
        self.labels = torch.cat(labels).float() if labels else None

    def play(self, speed: Tensor, length: int) -> Tensor:
        return self.read(*self.choose(speed, length))

    def speak(self, speed: Tensor, length: int) -> Voice:
        starts, lengths, places = self.choose(speed, length)
        at = places[:, ::LABEL_HOP] / STORED_LABEL_HOP
        before, after = (
            self.labels[starts // STORED_LABEL_HOP + (at.long() + step) % (lengths // STORED_LABEL_HOP)]
            for step in (0, 1)
        )
        share = at.frac().float()
        is_glide = (before[..., 0] - after[..., 0]).abs() < 0.15 * before[..., 0]
        f0, trust = before.lerp(after, torch.where(is_glide, share, share.round())[..., None]).unbind(-1)
        return Voice(self.read(starts, lengths, places), f0 * speed, trust)

    def choose(self, speed: Tensor, length: int) -> tuple[Tensor, Tensor, Tensor]:
        files = torch.searchsorted(self.bounds, torch.rand(len(speed), 1)).clamp(max=len(self.bounds) - 1)
        lengths = self.lengths[files]
        first = (torch.rand(len(speed), 1) * lengths).long()
        return self.starts[files], lengths, first + torch.arange(length) * (speed.double() * STORED_RATE / RATE)

    def read(self, starts: Tensor, lengths: Tensor, places: Tensor) -> Tensor:
        before, after = (self.samples[starts + (places.long() + step) % lengths].float() for step in (0, 1))
        return before.lerp(after, places.frac().float())
