"""Random values, curves and filters. Each has a row for every clip, and lies on the default device."""

import math

import torch
from settings import RATE
from torch import Tensor
from torch.nn import functional


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(*shape, 1)


def log_uniform(low: float, high: float, *shape: int) -> Tensor:
    return uniform(math.log(low), math.log(high), *shape).exp()


def chance(probability: float, *shape: int) -> Tensor:
    return torch.rand(*shape, 1) < probability


def amplitude(decibels: Tensor) -> Tensor:
    return torch.exp(decibels * (math.log(10) / 20))


def seconds(length: int, hop: int = 1) -> Tensor:
    return torch.arange(length) * (hop / RATE)


def stretched(values: Tensor, length: int) -> Tensor:
    """Joins values by straight lines. Value i comes to stand at i × length / their count."""
    rows = functional.pad(values.reshape(-1, 1, values.shape[-1]), (0, 1), mode="replicate")
    lines = functional.interpolate(rows, length + 1, mode="linear", align_corners=True)
    return lines[:, 0, :-1].view(*values.shape[:-1], length)


def wander(count: int, length: int, knots: int) -> Tensor:
    return stretched(torch.randn(count, knots), length)


def normalised(samples: Tensor) -> Tensor:
    return samples / (samples.square().mean(-1, keepdim=True) + 1e-12).sqrt()


def spectrum(samples: Tensor, length: int) -> Tensor:
    """With room for a response of up to a third of the length."""
    return torch.fft.rfft(samples, length * 4 // 3)


def filtered(samples: Tensor, response: Tensor) -> Tensor:
    length = samples.shape[-1]
    return torch.fft.irfft(spectrum(samples, length) * response)[..., :length]


def frequencies(length: int) -> Tensor:
    return torch.fft.rfftfreq(length * 4 // 3, 1 / RATE).clamp(min=10)


def equaliser(count: int, length: int, spread_db: float, knots: int = 10) -> Tensor:
    """A smooth random response, with its knots closer together at low frequencies."""
    places = (frequencies(length) / (RATE / 2)) ** 0.4 * 8191
    curve = wander(count, 8192, knots) * uniform(0, spread_db, count)
    return amplitude(curve)[:, places.long()]


def rooms(count: int, length: int, direct_db: Tensor) -> Tensor:
    """Impulse responses: a direct path that is `direct_db` above a tail, whose high frequencies die sooner."""
    time = seconds(min(RATE, length // 3))
    decay = -6.9 * time / log_uniform(0.12, 0.8, count)
    noise = torch.randn(count, len(time))
    dull = functional.avg_pool1d(noise[:, None], 5, 1, 2)[:, 0]
    tail = (dull * decay.exp() + (noise - dull) * (1.4 * decay).exp()) * (time > uniform(0.002, 0.015, count))
    return tail / tail.norm(dim=-1, keepdim=True) / amplitude(direct_db) + (time == 0)


def shuffled_kinds(shares: dict, count: int) -> tuple[list, Tensor]:
    """How many clips each kind makes in this batch, and the order in which to take them."""
    weights = torch.tensor(list(shares.values()), device="cpu")
    ends = (weights.cumsum(0) / weights.sum() * count + torch.rand(1, device="cpu")).long().clamp(max=count)
    counts = ends.diff(prepend=torch.zeros(1, dtype=torch.long, device="cpu")).tolist()
    return [(kind, number) for kind, number in zip(shares, counts, strict=True) if number], torch.rand(count).argsort()
