"""What is to be removed: recorded noise, and kinds that are made here."""

import math

import torch
from corpus import Corpus
from draws import (
    amplitude,
    chance,
    equaliser,
    filtered,
    frequencies,
    log_uniform,
    normalised,
    rooms,
    seconds,
    shuffled_kinds,
    spectrum,
    uniform,
    wander,
)
from settings import RATE
from torch import Tensor


def coloured(count: int, length: int) -> Tensor:
    """From blue to the rumble of a car, and from even to full of resonances."""
    hz = frequencies(length)
    slope = (1 + (hz / log_uniform(25, 1000, count)) ** 2) ** -uniform(-0.1, 0.55, count)
    rumble = (1 + (hz / log_uniform(40, 250, count)) ** 4) ** -0.5 + log_uniform(0.001, 0.03, count) * slope
    response = torch.where(chance(0.2, count), rumble, torch.where(chance(0.15, count), 1, slope))
    return normalised(filtered(torch.randn(count, length), response * equaliser(count, length, 3, 60)))


def surging(count: int, length: int) -> Tensor:
    """Sounds that swell and fade, as wind and traffic do, or quickly, as rustling does."""
    total = 0
    for knots, spread_db, share in ((6, 8, 1), (30, 10, 0.6), (150, 12, 0.35)):
        swell = amplitude(uniform(2, spread_db, count) * wander(count, length, knots))
        total = total + chance(share, count) * log_uniform(0.3, 3, count) * normalised(coloured(count, length) * swell)
    return total


def impacts(count: int, length: int, ring_seconds: Tensor, modes_hz: Tensor, per_second: Tensor) -> Tensor:
    """Objects that are struck at random: each gives a burst of noise and rings in its modes, and some bounce."""
    objects, modes = modes_hz.shape[1:3]
    time = seconds(min(RATE // 2, length // 3))
    decays = torch.exp(-time / (ring_seconds[..., None] * log_uniform(0.25, 1.5, count, objects, modes)))
    waves = torch.sin(2 * math.pi * (modes_hz * time + uniform(0, 1, count, objects, modes)))
    ringing = (log_uniform(0.05, 1, count, objects, modes) * decays * waves).sum(2)
    burst = torch.randn(count, objects, len(time)) * torch.exp(-time / log_uniform(0.001, 0.025, count, objects))
    sounds = normalised(ringing) * log_uniform(0.2, 3, count, 1) + normalised(burst)
    bounces = (torch.rand(count, objects, len(time)) < log_uniform(1, 60, count, objects) / RATE) * torch.exp(
        -time * 12
    )

    activity = torch.sigmoid(4 * wander(count, length, 16) + uniform(-1, 4, count))[:, None]
    strikes = torch.rand(count, objects, length) < activity * per_second / objects / RATE
    forces = strikes * amplitude(uniform(2, 8, count, 1) * torch.randn(count, objects, 4096)).repeat(
        1, 1, length // 4096
    )
    responses = spectrum(sounds, length) * (1 + spectrum(bounces * torch.rand_like(bounces), length))
    colours = equaliser(count * objects, length, 7).view(count, objects, -1)
    return torch.fft.irfft((spectrum(forces, length) * responses * colours).sum(1))[:, :length]


def clicks(count: int, length: int) -> Tensor:
    """Keys, steps and knocks."""
    modes_hz = (log_uniform(300, 3000, count, 1, 1) * log_uniform(0.2, 5, count, 6, 8)).clamp(max=7900)
    ring_seconds = log_uniform(0.002, 0.03, count, 1) * log_uniform(0.5, 2, count, 6)
    return impacts(count, length, ring_seconds, modes_hz, log_uniform(1.5, 25, count, 1))


def clatter(count: int, length: int) -> Tensor:
    """Crockery, glass and metal."""
    lowest_hz = log_uniform(300, 3500, count, 6, 1)
    modes_hz = lowest_hz * (7900 / lowest_hz) ** uniform(0, 1, count, 6, 8)
    return impacts(count, length, log_uniform(0.01, 0.15, count, 6), modes_hz, log_uniform(0.7, 15, count, 1))


def harmonic_series(f0: Tensor, harmonics: int) -> Tensor:
    count = len(f0)
    numbers = torch.arange(1, harmonics + 1)[:, None]
    levels = numbers ** -uniform(0, 1.5, count, 1) * amplitude(
        uniform(0, 9, count, 1) * torch.randn(count, harmonics, 1)
    )
    turns = (f0.double().cumsum(1) / RATE).frac().float()[:, None] * numbers + uniform(0, 1, count, harmonics)
    is_heard = (numbers * f0.amax(1)[:, None, None] < RATE / 2) & (numbers <= log_uniform(2, 3 * harmonics, count, 1))
    return normalised((levels * is_heard * torch.sin(2 * math.pi * turns)).sum(1))


def hum(count: int, length: int) -> Tensor:
    mains_hz = (50 + 10 * chance(0.5, count)) * (1 + chance(0.4, count))
    f0 = torch.where(chance(0.6, count), mains_hz, log_uniform(60, 600, count))
    return harmonic_series(f0.expand(count, length), 40)


def machines(count: int, length: int) -> Tensor:
    """An engine and the odd horn, beep or squeal, inside their own roar."""
    drift = 2 ** (log_uniform(0.003, 0.3, count) * wander(count, length, 7))
    engine = harmonic_series(log_uniform(15, 250, count) * drift, 24) * amplitude(3 * wander(count, length, 20))
    horn = harmonic_series(log_uniform(300, 3500, count) * drift.roll(1, 0), 8)
    horn = horn * (10 * (wander(count, length, 30) - 0.9)).clamp(0, 1)
    return normalised(surging(count, length)) + log_uniform(0.2, 1, count) * engine + log_uniform(0.05, 1, count) * horn


def babble(speech: Corpus, count: int, length: int) -> Tensor:
    """From a handful of talkers to a hall full."""
    talkers = 24
    # Later in their talk, the same few serve as other talkers.
    few = speech.play(log_uniform(0.7, 1.15, count * talkers // 3), length).view(count, -1, length)
    voices = torch.cat([few.roll(part * length // 3, -1) for part in range(3)], 1)
    is_present = torch.arange(talkers)[:, None] < log_uniform(6, 60, count, 1)
    crowd = (voices * is_present * amplitude(uniform(-8, 0, count, talkers))).sum(1)
    return filtered(crowd, spectrum(rooms(count, length, uniform(-12, 3, count)), length))


def noises(recorded: Corpus, speech: Corpus, count: int, length: int) -> Tensor:
    shares = {
        lambda count, length: recorded.play(log_uniform(0.55, 1.7, count), length): 0.32,
        lambda count, length: babble(speech, count, length): 0.16,
        coloured: 0.13,
        surging: 0.08,
        machines: 0.07,
        clicks: 0.13,
        clatter: 0.11,
    }
    kinds, order = shuffled_kinds(shares, count)
    sounds = torch.cat([kind(number, length) for kind, number in kinds])[order]
    room = spectrum(rooms(count, length, uniform(-6, 25, count)), length)
    return normalised(filtered(sounds, room * equaliser(count, length, 8)))
