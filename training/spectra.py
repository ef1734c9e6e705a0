"""The network's fixed layers, which have no weights: as src/speech/views.ts."""

import functools
import math
from typing import NamedTuple

import torch
from settings import (
    BAND_COUNT,
    BIN_COUNT,
    FRAME,
    HOP,
    LONG_FRAME,
    LOWEST_PITCH_HZ,
    PITCH_COUNT,
    RATE,
    SETTINGS,
    STEPS_PER_OCTAVE,
)
from torch import Tensor, nn
from torch.nn import functional

TINY = 1e-30
LOWEST_STEP = -STEPS_PER_OCTAVE
AXIS_LENGTH = math.floor(STEPS_PER_OCTAVE * math.log2(SETTINGS["harmonicsTopHz"] / LOWEST_PITCH_HZ)) - LOWEST_STEP


def step_hz(steps: Tensor) -> Tensor:
    return LOWEST_PITCH_HZ * 2 ** (steps / STEPS_PER_OCTAVE)


def root_hann(length: int, device: torch.device) -> Tensor:
    return torch.hann_window(length, device=device).sqrt()


def stft(samples: Tensor, window: Tensor, size: int, hop: int = HOP) -> Tensor:
    """Frame i ends with sample (i + 1) × hop. The window is scaled to unit energy."""
    frames = functional.pad(samples, (len(window) - hop, 0)).unfold(-1, len(window), hop)
    return torch.fft.rfft(frames * (window / window.norm()), size)


def inverse_stft(spectra: Tensor) -> Tensor:
    """Undoes half-overlapping root-Hann frames, all but the last hop."""
    window = root_hann(FRAME, spectra.device)
    frames = torch.fft.irfft(spectra) * window * window.norm()
    return (frames[:, :-1, HOP:] + frames[:, 1:, :HOP]).flatten(1)


def power_of(spectra: Tensor) -> Tensor:
    return spectra.real**2 + spectra.imag**2


def interpolation(positions: Tensor, count: int) -> Tensor:
    """The matrix that reads `count` values linearly at these positions, and holds the ends."""
    return (1 - (positions.clamp(0, count - 1) - torch.arange(count)[:, None]).abs()).clamp(min=0)


def from_bands(hz: Tensor) -> Tensor:
    """The matrix that reads the bands linearly between their centres."""
    edges = torch.tensor(SETTINGS["bandEdges"])
    centres = (edges[:-1] + edges[1:] - 1) / 2 * SETTINGS["binHz"]
    below = (torch.searchsorted(centres, hz) - 1).clamp(0, BAND_COUNT - 2)
    return interpolation(below + (hz - centres[below]) / (centres[below + 1] - centres[below]), BAND_COUNT)


def comb(hz: Tensor, f0: Tensor) -> Tensor:
    """1 on a harmonic, and −1 between two and below the first."""
    return torch.cos(2 * math.pi * (hz / f0).clamp(min=0.5)) * (hz < SETTINGS["harmonicsTopHz"])


@functools.cache
def forgetting(frame_count: int, seconds: float) -> Tensor:
    ages = (torch.arange(frame_count)[:, None] - torch.arange(frame_count)) * SETTINGS["hopSeconds"] / seconds
    weights = torch.exp(-ages.clamp(0, 40)).tril()
    return weights / weights.sum(1, keepdim=True)


def running_mean(values: Tensor, seconds: float) -> Tensor:
    """A recursive average along the frames, which is unbiased from the first on."""
    return forgetting(values.shape[1], seconds) @ values


class Views(NamedTuple):
    """What the fitted layers see of each frame. None of it depends on the input's level."""

    bands: Tensor  # clips × frames × 4 × bands
    contrast: Tensor  # clips × frames × the logarithmic axis
    loudness: Tensor


class Spectra(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        edges, bins = torch.tensor(SETTINGS["bandEdges"]), torch.arange(BIN_COUNT)[:, None]
        pooling = ((bins >= edges[:-1]) & (bins < edges[1:])) / edges.diff()
        hz = bins[:, 0] * SETTINGS["binHz"]
        reach = round(SETTINGS["contrastReachHz"] / (SETTINGS["binHz"] / 2))
        self.pooling = nn.Buffer(pooling)
        self.audibility = nn.Buffer(hz**2 / (hz**2 + SETTINGS["rumbleHz"] ** 2) / BIN_COUNT)
        taps = torch.hann_window(2 * reach + 2)[1:] / (reach + 1)
        mirrored = functional.pad(torch.eye(BIN_COUNT), (reach, reach), mode="reflect")
        self.smoothing = nn.Buffer(mirrored.unfold(1, len(taps), 1) @ taps)
        axis_hz = step_hz(torch.arange(AXIS_LENGTH) + LOWEST_STEP)
        self.to_axis = nn.Buffer(interpolation(axis_hz / (SETTINGS["binHz"] / 2), BIN_COUNT))

    def forward(self, samples: Tensor, nyquist_hz: Tensor | float = RATE / 2) -> Views:
        """Above `nyquist_hz` the network hears nothing, as in a recording at a lower rate."""
        device = samples.device
        is_heard = torch.arange(BIN_COUNT, device=device) * SETTINGS["binHz"] <= nyquist_hz
        power = power_of(stft(samples, root_hann(FRAME, device), FRAME)) * is_heard
        long_power = power_of(stft(samples, torch.hann_window(LONG_FRAME, device=device), 2 * FRAME))
        level = running_mean(power @ self.audibility[:, None], SETTINGS["levelSeconds"]) + TINY
        least = SETTINGS["leastShare"] * level

        bands = power @ self.pooling + least
        logs = bands.log()
        long_logs = ((long_power[..., ::2] * is_heard) @ self.pooling + least).log()
        rise = SETTINGS["floorRisePerSecond"] * SETTINGS["hopSeconds"] * torch.arange(logs.shape[1], device=device)
        smoothed = running_mean(bands, SETTINGS["floorSmoothingSeconds"]).log()
        floor = ((smoothed - rise[:, None]).cummin(1).values + rise[:, None]).maximum(least.log())
        change = logs.diff(dim=1, prepend=logs[:, :1])
        rows = [(logs - level.log()) / 4 + 0.5, (logs - floor) / 3 - 0.5, (long_logs - logs) / 2, change / 2]

        low = long_power[..., :BIN_COUNT] + least
        roots = low.sqrt().sqrt()
        contrast = (1 + (roots / (roots @ self.smoothing)).square().square()).log()
        return Views(torch.stack(rows, 2), contrast @ self.to_axis, roots / level**0.25 @ self.to_axis)


def harmonic_places() -> Tensor:
    """Inputs × pitches: where each lies in the three views, which are laid end to end and followed by a zero."""
    places = []
    for view, multiples in enumerate(SETTINGS["multiples"].values()):
        for multiple in multiples:
            steps = torch.arange(PITCH_COUNT) + round(STEPS_PER_OCTAVE * math.log2(multiple)) - LOWEST_STEP
            places.append(torch.where(steps < AXIS_LENGTH, steps + view * AXIS_LENGTH, 3 * AXIS_LENGTH))
    return torch.stack(places)
