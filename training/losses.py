"""What the fit minimises, and the figures by which it is followed."""

from typing import NamedTuple

import torch
from mixtures import Mixtures
from network import Estimate, Pitch
from settings import (
    BIN_COUNT,
    FRAME,
    HOP,
    LABEL_HOP,
    LONG_FRAME,
    LOWEST_PITCH_HZ,
    PITCH_COUNT,
    SETTINGS,
    STEPS_PER_OCTAVE,
)
from spectra import comb, from_bands, power_of, root_hann, step_hz, stft
from torch import Tensor, nn
from torch.nn import functional

# In steps of the pitch grid: the doubt in a label, a move that counts as a glide or a leap, and a gross error.
LABEL_SPREAD, GLIDE, LEAP, GROSS = 0.6, 1.5, 8, 4
# Against the wanted sound's power: noise that counts as none, and the faintest speech. Shorter pauses are speech too.
CLEAN_NOISE_POWER, LEAST_SPEECH_POWER, PAUSE_FRAMES = 10**-2.5, 10**-2.3, 13
CLEAN = 3  # its place in the verdict
# Spectra are compared after compression (Braun and Tashev 2021).
COMPRESSION, COMPLEX_SHARE = 0.3, 0.3


class Targets(NamedTuple):
    """All are clips × frames × anything."""

    noisy: Tensor  # compressed magnitudes
    wanted: Tensor  # the same for what would be nearest to the wanted spectrum, given the noisy phase
    noisy_power: Tensor
    ideal_mask: Tensor  # which has the least squared error
    f0: Tensor  # at the centre of the short frame
    steps: Tensor  # of the pitch grid, at the centre of the long frame
    trust: Tensor
    facts: Tensor  # what the verdict should say
    counts: Tensor  # how much each of those matters
    is_decidable: Tensor


def at_centres(labels: Tensor, frame: int) -> Tensor:
    return functional.pad(labels, ((frame // 2 - HOP) // LABEL_HOP, 0))[:, : labels.shape[1] : HOP // LABEL_HOP]


def holds_speech(power: Tensor) -> Tensor:
    peak = functional.max_pool1d(power[:, None], 129, 1, 64) / 8
    sounds = (power[:, None] > LEAST_SPEECH_POWER * peak.clamp(min=0.02)).float()
    for sign in (1, -1):
        sounds = sign * functional.max_pool1d(sign * sounds, PAUSE_FRAMES, 1, PAUSE_FRAMES // 2)
    return sounds[:, 0] > 0


def targets_of(clips: Mixtures) -> Targets:
    window = root_hann(FRAME, clips.noisy.device)
    noisy, wanted = (stft(samples, window, FRAME) for samples in (clips.noisy, clips.wanted.samples))
    noisy_power, wanted_power = power_of(noisy) + 1e-7, power_of(wanted) + 1e-7
    product = noisy.real * wanted.real + noisy.imag * wanted.imag
    cosine = product * (noisy_power * wanted_power).rsqrt()
    power = wanted_power[..., 2:].mean(-1)
    noise_power = (noisy_power + wanted_power - 2 * product)[..., 2:].mean(-1)
    is_clean = functional.avg_pool1d(noise_power, 31, 1, 15) < CLEAN_NOISE_POWER * power.mean(1, keepdim=True)

    f0, trust = (at_centres(labels, LONG_FRAME) for labels in clips.wanted[1:])
    steps = STEPS_PER_OCTAVE * torch.log2(f0.clamp(min=1) / LOWEST_PITCH_HZ)
    move = steps.diff(dim=1, prepend=steps[:, :1]).abs()
    carries_on = (f0 > 0) & (f0.roll(1, 1) > 0)
    always = torch.ones_like(move)
    return Targets(
        (COMPRESSION / 2 * noisy_power.log()).exp(),
        (COMPRESSION / 2 * wanted_power.log()).exp() * (1 - COMPLEX_SHARE + COMPLEX_SHARE * cosine),
        noisy_power,
        product / noisy_power,
        at_centres(clips.wanted.f0, FRAME),
        steps,
        trust * (steps >= 0),
        torch.stack([f0 > 0, move > GLIDE, move > LEAP, is_clean, holds_speech(power)], -1).float(),
        torch.stack([always, 0.1 * carries_on, 0.2 * carries_on, 0.1 * always, 0.3 * always], -1),
        ~at_centres(clips.is_undecided, FRAME),
    )


def for_light_head(targets: Targets) -> Targets:
    """The light head has the last word only in clean frames, so it learns mostly from those, and to know them."""
    emphasis = 0.35 + 4 * targets.facts[..., CLEAN]
    counts = targets.counts * emphasis[..., None]
    counts[..., CLEAN] = 0.7
    return targets._replace(trust=targets.trust * emphasis, counts=counts)


def pitch_loss(pitch: Pitch, targets: Targets, frames: slice) -> tuple[Tensor, Tensor]:
    """Also the shares of gross errors and of voicing errors, frame by frame and without a path."""
    *_, steps, trust, facts, counts, is_decidable = (rows[:, frames] for rows in targets)
    wanted = (-0.5 * ((torch.arange(PITCH_COUNT) - steps[..., None]) / LABEL_SPREAD).square().clamp(max=60)).softmax(-1)
    entropy = -(wanted * pitch.logits.log_softmax(-1)).sum(-1)
    verdict = functional.binary_cross_entropy_with_logits(pitch.verdict, facts, counts, reduction="none").sum(-1)
    gross = (((pitch.logits.argmax(-1) - steps).abs() > GROSS) * trust).sum() / (trust.sum() + 1)
    wrong = ((pitch.verdict[..., 0] > 0) != facts[..., 0]).float().mean()
    return (0.6 * trust * entropy + is_decidable * verdict).mean(), torch.stack([gross, wrong])


class MaskLoss(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hz = nn.Buffer(torch.arange(BIN_COUNT) * SETTINGS["binHz"])
        self.to_bins = nn.Buffer(from_bands(self.hz))

    @torch.no_grad()
    def harmonics(self, light: Pitch, targets: Targets) -> Tensor:
        """The comb of a track. The light head stands in for the tracker, and some clips are given the true track."""
        chances, steps = light.logits.softmax(-1), torch.arange(PITCH_COUNT)
        near = chances * ((steps - chances.argmax(-1, keepdim=True)).abs() <= GROSS)
        is_true = torch.rand(len(chances), 1) < 0.25
        f0 = torch.where(is_true, targets.f0.clamp(min=1), step_hz((near * steps).sum(-1) / near.sum(-1)))
        confidence = torch.where(is_true, targets.f0 > 0, near.sum(-1) * light.verdict[..., 0].sigmoid())
        return confidence[..., None] * comb(self.hz, f0[..., None])

    def forward(self, estimate: Estimate, harmonics: Tensor, targets: Targets) -> tuple[Tensor, Tensor]:
        """Also the distance of the compressed spectra, and the error's power in decibels."""
        logits = estimate.mask_logits @ self.to_bins + estimate.comb_weights @ self.to_bins * harmonics
        mask = logits.sigmoid() + 1e-6
        differences = (COMPRESSION * mask.log()).exp() * targets.noisy - targets.wanted
        distance = (differences.square().mean(-1) * targets.is_decidable).mean()
        errors = ((mask - targets.ideal_mask).square() * targets.noisy_power).mean(-1) * targets.is_decidable
        error_db = 10 * torch.log10(errors.mean(1) + 1e-3).mean()
        return 50 * distance + 0.04 * error_db, torch.stack([distance, error_db])
