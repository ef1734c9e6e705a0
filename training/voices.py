"""What is to be kept: recorded speech, and what the recordings lack, which is made from their spectral envelopes."""

import math

import torch
from corpus import Corpus, Voice
from draws import amplitude, chance, log_uniform, normalised, seconds, shuffled_kinds, stretched, uniform, wander
from settings import BIN_COUNT, FRAME, HOP, LABEL_HOP, RATE, SETTINGS
from spectra import inverse_stft, power_of, root_hann, stft
from torch import Tensor
from torch.nn import functional

HARMONICS = 64


def spoken(corpus: Corpus, count: int, length: int) -> Voice:
    """Another speed makes another talker."""
    speed = torch.where(chance(0.5, count), log_uniform(0.9, 1.1, count), log_uniform(0.65, 1.25, count))
    return corpus.speak(speed, length)


def envelopes(samples: Tensor) -> Tensor:
    power = power_of(stft(samples, root_hann(FRAME, samples.device), FRAME))
    for _ in range(2):
        power = functional.avg_pool1d(power, 9, 1, 4, count_include_pad=False)
    return power.sqrt()


def breath(envelope: Tensor) -> Tensor:
    """Noise in the shape of an envelope, weak below the first formant."""
    hz = torch.arange(BIN_COUNT) * SETTINGS["binHz"]
    lift = hz**2 / (hz**2 + log_uniform(200, 1500, len(envelope), 1) ** 2)
    noise = torch.randn(envelope.shape, dtype=torch.complex64)
    return normalised(functional.pad(inverse_stft(noise * envelope * lift), (0, HOP)))


def whispered(corpus: Corpus, count: int, length: int) -> Voice:
    samples, f0, _ = spoken(corpus, count, length)
    return Voice(breath(envelopes(samples)), 0 * f0, 0 * f0)


def melody(notes: Tensor) -> Tensor:
    """Hertz at each label, for the note numbers given: with steps, glides and vibrato, or perfectly steady."""
    count, length = notes.shape
    time = seconds(length, LABEL_HOP)
    base = torch.where(chance(0.9, count), log_uniform(48, 1150, count), log_uniform(1000, 3200, count))
    base = torch.where(chance(0.1, count), log_uniform(48, 70, count), base)
    steps = (0.4 * torch.randn(count, length)).gather(1, notes) * (notes > 0)
    steps = functional.avg_pool1d(steps[:, None], 11, 1, 5, count_include_pad=False)[:, 0]
    vibrato = uniform(0, 0.1, count) * chance(0.5, count) * torch.sin(2 * math.pi * uniform(4, 8, count) * time)
    glides = 0.7 * chance(0.2, count) * wander(count, length, 8)
    unrest = log_uniform(0.001, 0.015, count) * (wander(count, length, 40) + wander(count, length, 600) / 2)
    return (base * 2 ** (steps + glides + chance(0.55, count) * (vibrato + unrest))).clamp(48, 3250)


def harmonic_levels(envelope: Tensor, f0: Tensor) -> Tensor:
    """Clips × frames × harmonics: a vowel's, or a plain slope that may lack its lowest or all but its lowest."""
    count = len(f0)
    numbers = torch.arange(1, HARMONICS + 1)
    hz = f0[..., None] * numbers
    vowel = envelope.gather(2, (hz / SETTINGS["binHz"]).long().clamp(max=BIN_COUNT - 1))
    first = 1 + chance(0.3, count, 1) * uniform(0, 2.6, count, 1).round() * (f0[..., None] < 400)
    # A missing fundamental shows only in several harmonics.
    last = first + 3 * (first > 1) + torch.where(chance(0.45, count, 1), log_uniform(0.3, 12, count, 1), HARMONICS)
    slope = numbers ** -uniform(0.3, 2, count, 1) * ((numbers >= first) & (numbers <= last))
    top_hz = torch.where(chance(0.3, count, 1), uniform(3400, 5000, count, 1), 7900)
    levels = torch.where(chance(0.5, count, 1), vowel, slope) * ((top_hz - hz) / 200).clamp(0, 1)
    return levels / (levels.norm(dim=-1, keepdim=True) + 1e-9)


def sung(corpus: Corpus, count: int, length: int) -> Voice:
    """Held and sung notes on a talker's loudest vowels. Some are cut into the breathy bursts of laughter."""
    labels = length // LABEL_HOP
    notes = (torch.rand(count, labels) < log_uniform(0.05, 3, count) * LABEL_HOP / RATE).cumsum(1).clamp(max=labels - 1)
    f0 = melody(notes)
    heard = envelopes(corpus.play(log_uniform(0.85, 1.25, count), length))
    loudest = heard[..., 8:64].sum(-1).topk(heard.shape[1] // 6).indices
    vowels = loudest.gather(1, (notes[:, :: HOP // LABEL_HOP] * 7 + 5) % loudest.shape[1])
    envelope = heard.gather(1, vowels[..., None].expand_as(heard))
    levels = stretched(harmonic_levels(envelope, f0[:, :: HOP // LABEL_HOP]).transpose(1, 2), length)

    laughs = chance(0.12, count) & (f0.mean(1, keepdim=True) < 600)
    bursts = torch.sin(2 * math.pi * uniform(3.5, 6, count) * seconds(labels, LABEL_HOP))
    f0 = f0 * 2 ** (0.12 * laughs * bursts)
    is_sounding = (torch.rand(count, labels).gather(1, notes) < 0.85) | (notes == 0)
    swell = is_sounding * amplitude(uniform(0, 4, count) * wander(count, labels, 12))
    voicing = swell * torch.where(laughs, bursts.clamp(min=0), 1)

    turns = (stretched(f0, length).double().cumsum(1) / RATE).frac().float()[:, None]
    phases = torch.rand(count, HARMONICS, 1) * chance(0.5, count, 1) * torch.rand(count, 1, 1)
    tone = (levels * torch.sin(2 * math.pi * (turns * torch.arange(1, HARMONICS + 1)[:, None] + phases))).sum(1)
    air = amplitude(torch.where(laughs, uniform(-20, -10, count), uniform(-70, -20, count))) * breath(envelope)
    samples = tone * stretched(voicing, length) + air * stretched(swell, length)
    return Voice(samples, f0 * (voicing > 0.1), torch.ones_like(f0))


SHARES = {spoken: 0.78, sung: 0.18, whispered: 0.04}


def voices(corpus: Corpus, count: int, length: int) -> tuple[Voice, Tensor]:
    """Also tells which clips are recorded speech."""
    kinds, order = shuffled_kinds(SHARES, count)
    parts = [kind(corpus, number, length) for kind, number in kinds]
    is_spoken = torch.cat([torch.full((number, 1), kind is spoken) for kind, number in kinds])
    samples, f0, trust = (torch.cat(rows)[order] for rows in zip(*parts, strict=True))
    return Voice(normalised(samples), f0, trust), is_spoken[order]
