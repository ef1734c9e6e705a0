"""The speech model: as src/speech/network.ts, with the same names for its weights."""

from typing import NamedTuple

import torch
from settings import BAND_COUNT, PITCH_COUNT, SETTINGS
from spectra import AXIS_LENGTH, LOWEST_STEP, Views, comb, from_bands, harmonic_places, step_hz
from torch import Tensor, nn
from torch.nn import functional

BANDS_PER_TOKEN = 4
TOKENS = BAND_COUNT // BANDS_PER_TOKEN
CHANNELS = 32
HEADS = 4
SUMMARY_CHANNELS = 8
CONTEXT = 48


class Pitch(NamedTuple):
    logits: Tensor  # clips × frames × pitches
    verdict: Tensor  # log odds that the frame is voiced, glides, leaps, is clean, and holds speech


class Estimate(NamedTuple):
    mask_logits: Tensor  # clips × frames × bands
    comb_weights: Tensor
    pitch: Pitch


class PitchHead(nn.Module):
    """Scores every pitch by the same weights, from the spectrum at its harmonics and between them."""

    def __init__(self, units: int, context: int) -> None:
        super().__init__()
        self.places = nn.Buffer(harmonic_places(), persistent=False)
        self.harmonics = nn.Linear(len(self.places), units)
        self.heights = nn.Parameter(torch.zeros(units, PITCH_COUNT))
        self.score = nn.Linear(units, 1, bias=False)
        self.prior = nn.Linear(context, PITCH_COUNT)
        self.hidden = nn.Linear(units + 1 + context, 24)
        self.verdict = nn.Linear(24, 5)

    def forward(self, contrast: Tensor, loudness: Tensor, context: Tensor, frames: slice) -> Pitch:
        earlier = functional.pad(contrast, (0, 0, 1, -1))[:, frames]
        contrast, loudness, context = contrast[:, frames], loudness[:, frames], context[:, frames]
        views = torch.cat([contrast, 3 * loudness / (loudness.amax(-1, keepdim=True) + 0.03), earlier], -1)
        # With the frames last, each input is a whole row.
        rows = functional.pad(views, (0, 1)).flatten(0, 1).T.contiguous()
        inputs = rows.index_select(0, self.places.flatten()).view(len(self.places), -1)
        traits = (self.harmonics.weight @ inputs).view(*self.heights.shape, -1)
        traits = (traits + (self.harmonics.bias[:, None] + self.heights)[..., None]).relu_()
        scores = (self.score.weight @ traits.flatten(1)).view(PITCH_COUNT, -1).T.unflatten(0, context.shape[:2])
        logits = scores + self.prior(context)
        chances = logits.softmax(-1)
        likely_traits = (traits * chances.flatten(0, 1).T.contiguous()).sum(1).T.unflatten(0, context.shape[:2])
        summary = [likely_traits, chances.amax(-1, keepdim=True), context]
        return Pitch(logits, self.verdict(self.hidden(torch.cat(summary, -1)).relu()))


class FullBand(nn.Module):
    """One recurrent layer over a summary of all tokens."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.squeeze = nn.Linear(CHANNELS, SUMMARY_CHANNELS)
        self.gru = nn.GRU(TOKENS * SUMMARY_CHANNELS, units)
        self.spread = nn.Linear(units, TOKENS * SUMMARY_CHANNELS)
        self.widen = nn.Linear(SUMMARY_CHANNELS, CHANNELS)

    def forward(self, tokens: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        states, _ = self.gru(self.squeeze(tokens).transpose(-1, -2).flatten(2), state)
        return tokens + self.widen(self.spread(states).unflatten(-1, (-1, TOKENS)).transpose(-1, -2)), states


class SubBand(nn.Module):
    """A recurrent layer that all tokens share, then a layer across the tokens for each group of channels."""

    def __init__(self) -> None:
        super().__init__()
        self.gru = nn.GRU(CHANNELS, CHANNELS)
        self.enter = nn.Linear(CHANNELS, CHANNELS)
        neighbours = [torch.ones(TOKENS - abs(shift)).diag(shift) for shift in (0, 0, 1, -1)]
        self.across = nn.Parameter(torch.stack(neighbours) + 0.03 * torch.randn(HEADS, TOKENS, TOKENS))
        self.leave = nn.Linear(CHANNELS, CHANNELS)

    def forward(self, tokens: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        states, state = self.gru(tokens.flatten(1, 2), state)
        tokens = tokens + states.view_as(tokens)
        rows = tokens.flatten(0, 2).T
        groups = torch.addmm(self.enter.bias[:, None], self.enter.weight, rows).relu().view(HEADS, -1, TOKENS)
        return tokens + self.leave((groups @ self.across).view_as(rows).T).view_as(tokens), state


class Decoder(nn.Module):
    def __init__(self, units: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * CHANNELS, CHANNELS)
        self.bands = nn.Linear(CHANNELS, 3 * BANDS_PER_TOKEN)
        self.context = nn.Linear(units, CONTEXT)

    def forward(self, tokens: Tensor, encoded: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        rows = self.bands(self.hidden(torch.cat([tokens, encoded], -1)).relu())
        rows = rows.unflatten(-1, (BANDS_PER_TOKEN, 3)).permute(4, 1, 0, 2, 3).flatten(-2)
        return rows, self.context(states).transpose(0, 1)


class SpeechNetwork(nn.Module):
    """Gives the light head's pitch, its guess at every frame, the live estimate and the offline one."""

    def __init__(self) -> None:
        super().__init__()
        pitches_hz = step_hz(torch.arange(PITCH_COUNT))
        band_hz = torch.tensor(SETTINGS["bandEdges"][:-1]) * SETTINGS["binHz"]
        is_one_bin = torch.tensor(SETTINGS["bandEdges"]).diff() == 1
        self.combs = nn.Buffer(comb(band_hz, pitches_hz[:, None]) * is_one_bin, persistent=False)
        self.to_axis = nn.Buffer(from_bands(step_hz(torch.arange(AXIS_LENGTH) + LOWEST_STEP)), persistent=False)

        self.light_gru = nn.GRU(2 * TOKENS, 24)
        self.light_head = PitchHead(8, 24)
        self.encoder = nn.Linear(5 * BANDS_PER_TOKEN, CHANNELS)
        self.places = nn.Parameter(0.1 * torch.randn(CHANNELS, TOKENS))
        self.first = SubBand()
        self.forwards = FullBand(128)
        self.second = SubBand()
        self.live = Decoder(128)
        self.backwards = FullBand(96)
        self.third = SubBand()
        self.offline = Decoder(128 + 96)
        self.head = PitchHead(16, CONTEXT)

    def initial_state(self, clips: int) -> list[Tensor]:
        shapes = [(clips, 24), (clips * TOKENS, CHANNELS), (clips, 128), (clips * TOKENS, CHANNELS)]
        return [self.places.new_zeros(1, *shape) for shape in shapes]

    def forward(
        self, views: Views, state: list[Tensor], frames: slice = slice(None)
    ) -> tuple[Pitch, Pitch, Estimate, Estimate, list[Tensor]]:
        """Only these `frames` get a pitch to learn from, which saves much work. The light head also guesses at all."""
        # Tokens are frames × clips × tokens × channels.
        bands = views.bands.transpose(0, 1)
        outline = bands[:, :, :2].unflatten(-1, (TOKENS, -1)).mean(-1).flatten(2)
        light_states, light_state = self.light_gru(outline, state[0])
        light_inputs = (views.contrast, views.loudness, light_states.transpose(0, 1))
        light = self.light_head(*light_inputs, frames)
        with torch.no_grad():
            first_guess = self.light_head(*light_inputs, slice(None))
        likely_comb = (first_guess.logits.softmax(-1) @ self.combs).transpose(0, 1)

        rows = torch.cat([bands, likely_comb[:, :, None]], 2).unflatten(-1, (TOKENS, -1))
        encoded = (self.encoder(rows.permute(0, 1, 3, 4, 2).flatten(-2)) + self.places.T).relu()
        tokens, first_state = self.first(encoded, state[1])
        tokens, forward_states = self.forwards(tokens, state[2])
        tokens, second_state = self.second(tokens, state[3])
        live = self.estimate(views, *self.live(tokens, encoded, forward_states), frames)

        tokens, backward_states = self.backwards(tokens.flip(0))
        tokens, _ = self.third(tokens)
        both = torch.cat([forward_states, backward_states.flip(0)], -1)
        offline = self.estimate(views, *self.offline(tokens.flip(0), encoded, both), frames)
        return light, first_guess, live, offline, [light_state, first_state, forward_states[-1:], second_state]

    def estimate(self, views: Views, rows: Tensor, context: Tensor, frames: slice) -> Estimate:
        mask_logits, comb_weights, emphasis = rows
        shares = emphasis.sigmoid() @ self.to_axis
        pitch = self.head(views.contrast * shares, views.loudness * shares, context, frames)
        return Estimate(mask_logits, comb_weights, pitch)
