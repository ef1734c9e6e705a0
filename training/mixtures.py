"""Noisy clips with their right answers, drawn afresh for every step."""

import random
from collections.abc import Callable
from typing import NamedTuple

import torch
from corpus import Corpus, Voice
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
    spectrum,
    stretched,
    uniform,
)
from noises import coloured, hum, noises
from settings import HOP, LABEL_HOP, RATE
from torch import Tensor
from torch.nn import functional
from voices import voices

# The wanted sound keeps a room's first reflections, and loses its tail at this pace.
WANTED_DECAY_SECONDS = 0.035
# Of the clips, those that lack part of the band.
LIMITED_SHARE = 0.25
POOL_BATCH = 16
SHORT_PAUSE_LABELS = RATE // 2 // LABEL_HOP


class Mixtures(NamedTuple):
    noisy: Tensor  # clips × samples
    wanted: Voice  # with a power of about 1 while it sounds
    nyquist_hz: Tensor
    is_undecided: Tensor  # clips × labels: where hum sounds alone, and so could be a note


def after(moment: Tensor, time: Tensor) -> Tensor:
    return ((time - moment) / 0.03).clamp(0, 1)


def scaled(voice: Voice, gains: Tensor) -> Voice:
    return Voice(voice.samples * stretched(gains, voice.samples.shape[1]), voice.f0 * (gains > 0.03), voice.trust)


def together(first: Voice, second: Voice) -> Voice:
    """The pitch is that of whoever leads."""
    one, other = (
        functional.avg_pool1d(voice.samples[:, None].square(), 9 * LABEL_HOP, LABEL_HOP, 4 * LABEL_HOP)[:, 0]
        for voice in (first, second)
    )
    leads = one >= other
    trust = torch.where(leads, first.trust, second.trust) * (one - other).abs() / (one + other + 1e-12)
    return Voice(first.samples + second.samples, torch.where(leads, first.f0, second.f0), trust)


def conversation(voice: Voice, is_spoken: Tensor, start: Tensor) -> Voice:
    """Adds long pauses, and a second voice that takes over or joins in."""
    count, labels = voice.f0.shape
    time = seconds(labels, LABEL_HOP)
    end = labels * LABEL_HOP / RATE
    pause = uniform(end / 6, end, count) + chance(0.7, count) * end
    sounds = after(start, time) * (1 - after(pause, time) + after(pause + log_uniform(0.5, end / 2, count), time))
    handover = after(uniform(end / 6, end, count) + chance(0.7, count) * end, time)
    first = scaled(voice, sounds * (1 - handover * (chance(0.8, count) | ~is_spoken)))
    second = Voice(*(rows.roll(1, 0) for rows in voice))
    return together(first, scaled(second, sounds * handover * amplitude(uniform(-18, 6, count))))


def sources(speech: Corpus, count: int, length: int) -> list[Tensor]:
    """What a microphone hears of the voices, and then the wanted `Voice`, and which clips are recorded speech."""
    voice, is_spoken = voices(speech, count, length)
    low_cut = (1 + (log_uniform(5, 120, count) / frequencies(length)) ** 4) ** -0.5
    voice = voice._replace(samples=normalised(filtered(voice.samples, low_cut * equaliser(count, length, 5))))
    voice = conversation(voice, is_spoken, chance(0.4, count) * uniform(0, 3, count) - 0.1)

    room = rooms(count, length, torch.where(chance(0.3, count), uniform(-3, 18, count), 200))
    room = room / room.norm(dim=-1, keepdim=True)
    early = room * torch.exp(-(seconds(room.shape[1]) - 0.02).clamp(min=0) / WANTED_DECAY_SECONDS)
    heard, wanted = filtered(voice.samples, spectrum(torch.stack([room, early]), length))
    return [heard, wanted, voice.f0, voice.trust, is_spoken]


def band_limits(count: int, length: int) -> tuple[Tensor, Tensor]:
    """The response and the Nyquist frequency of a telephone, of a recording at 8 kHz, or of one that lacks its top."""
    hz = frequencies(length)
    is_narrow = chance(0.75, count)
    low_hz = torch.where(is_narrow & chance(0.33, count), uniform(200, 400, count), 1)
    high_hz = torch.where(is_narrow, uniform(3300, 4000, count), uniform(4000, 7500, count))
    response = torch.sigmoid(uniform(3, 10, count) * (hz / low_hz).log()) * torch.sigmoid((high_hz - hz) / 60)
    return response, torch.where(is_narrow & chance(0.85, count), 4000.0, RATE / 2)


class Pool:
    """Sounds are dear to make, so each serves in several mixtures before a new one takes its place."""

    def __init__(self, make: Callable[[int], list[Tensor]], uses: float, size: int) -> None:
        self.make, self.uses, self.size = make, uses, size
        self.rows: list[Tensor] = []
        self.made, self.drawn = 0, 0

    def draw(self, count: int) -> list[Tensor]:
        self.drawn += count
        while self.made < max(self.drawn / self.uses, min(self.drawn, self.size), POOL_BATCH):
            fresh = self.make(POOL_BATCH)
            self.rows = self.rows or [rows.new_empty(self.size, *rows.shape[1:]) for rows in fresh]
            for rows, new in zip(self.rows, fresh, strict=True):
                rows[self.made % self.size :][:POOL_BATCH] = new
            self.made += POOL_BATCH
        chosen = torch.randint(min(self.made, self.size), (count,))
        return [rows[chosen] for rows in self.rows]


class Mixer:
    def __init__(self, speech: Corpus, noise: Corpus, length: int) -> None:
        self.length = length
        self.sources = Pool(lambda count: sources(speech, count, length), 4, 20 * POOL_BATCH)
        self.noises = Pool(lambda count: [noises(noise, speech, count, length)], 8, 20 * POOL_BATCH)
        self.hiss = Pool(lambda count: [coloured(count, length)], 100, 4 * POOL_BATCH)
        self.hums = Pool(lambda count: [hum(count, length)], 100, 4 * POOL_BATCH)

    def noise(self, count: int) -> Tensor:
        """One or two sounds, which may jump in level, over a little hiss."""
        first, second = self.noises.draw(2 * count)[0].roll(random.randrange(self.length), 1).chunk(2)
        sounds = first + second * (chance(0.45, count) * amplitude(uniform(-20, 0, count)))
        moment = uniform(0, self.length / RATE, count)
        jump = chance(0.15, count) * uniform(-30, 30, count) * after(moment, seconds(self.length // HOP, HOP))
        sounds = normalised(sounds * stretched(amplitude(jump), self.length))
        sounds = sounds + amplitude(uniform(-50, -18, count)) * self.hiss.draw(count)[0]
        # As after a fade-in or a noise gate.
        is_shut = chance(0.14, count) * (1 - after(uniform(0.05, 3, count), seconds(self.length // HOP, HOP)))
        return sounds * stretched(amplitude(is_shut * uniform(-110, -20, count)), self.length)

    def mixtures(self, count: int) -> Mixtures:
        heard, wanted, f0, trust, is_spoken = self.sources.draw(count)
        speaks = chance(0.96, count)
        # Hum on its own is a note, so it never comes without speech.
        hums = speaks & is_spoken & chance(0.1, count)
        snr_db = torch.where(
            torch.rand(count, 1) < 0.32 - 0.17 * is_spoken,
            uniform(15, 55, count),
            3 + 6.5 * torch.randn(count, 1) + 8 * ~is_spoken,
        )
        tones = self.hums.draw(count)[0] * (hums * amplitude(uniform(-30, 0, count)))
        noisy, wanted = heard * speaks + self.noise(count) / amplitude(snr_db) + tones, wanted * speaks

        limited = slice(round(LIMITED_SHARE * count))
        nyquist_hz = torch.full((count, 1), RATE / 2)
        response, nyquist_hz[limited] = band_limits(limited.stop, self.length)
        noisy[limited], wanted[limited] = filtered(torch.stack([noisy[limited], wanted[limited]]), response)
        spoken = (f0 > 0).cumsum(1)
        is_undecided = hums & (spoken == functional.pad(spoken, (SHORT_PAUSE_LABELS, -SHORT_PAUSE_LABELS)))
        return Mixtures(noisy, Voice(wanted, f0 * speaks, trust), nyquist_hz[..., None], is_undecided)
