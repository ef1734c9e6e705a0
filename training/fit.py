"""Fits the speech model to prepared folders. Run it again to resume from the checkpoint."""

import argparse
import random
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from corpus import Corpus
from losses import MaskLoss, Targets, for_light_head, pitch_loss, targets_of
from mixtures import Mixer
from muon import Muon
from network import SpeechNetwork
from settings import HOP
from spectra import Spectra, Views
from torch import Tensor

# A clip is learnt in segments, which hand their state on, so that the network also knows long recordings.
SEGMENTS, SEGMENT_FRAMES = 6, 96
CLIP_LENGTH = SEGMENTS * SEGMENT_FRAMES * HOP
# So many batches of clips take turns, so that one step is not like the last.
STRANDS = 4
# Neighbouring frames have much the same pitch, so one in so many is enough to learn it from.
PITCH_STRIDE = 3
# One file in so many is kept aside, to judge the fit by.
KEPT_ASIDE = 12
LEARNING_RATE, WARM_UP_SHARE, COOL_DOWN_SHARE = 3e-3, 0.003, 0.75
REPORT_SECONDS = 120
FIGURES = ["light: gross", "voicing"] + [
    name for use in ("live", "offline") for name in (f"{use}: gross", "voicing", "distance", "error dB")
]


class Fit:
    def __init__(self, clips: int) -> None:
        self.clips = clips
        self.spectra, self.network, self.mask_loss = Spectra(), SpeechNetwork(), MaskLoss()
        named = dict(self.network.named_parameters())
        matrices = [weights for name, weights in named.items() if "weight" in name and min(weights.shape) >= 8]
        others = [weights for weights in named.values() if all(weights is not matrix for matrix in matrices)]
        self.optimisers = [Muon(matrices, weight_decay=0.03), torch.optim.AdamW(others, betas=(0.9, 0.98), fused=True)]

    def losses(self, mixer: Mixer) -> Iterator[tuple[Tensor, Tensor]]:
        """The loss and the figures of one segment after another, without end."""
        while True:
            clips = mixer.mixtures(self.clips)
            rows = [*self.spectra(clips.noisy, clips.nyquist_hz), *targets_of(clips)]
            state = self.network.initial_state(self.clips)
            for segment in zip(*(row.split(SEGMENT_FRAMES, 1) for row in rows), strict=True):
                views, targets = Views(*segment[:3]), Targets(*segment[3:])
                frames = slice(1, None, PITCH_STRIDE)
                light, guess, live, offline, state = self.network(views, [part.detach() for part in state], frames)
                harmonics = self.mask_loss.harmonics(guess, targets)
                terms = [pitch_loss(light, for_light_head(targets), frames)]
                for estimate in (live, offline):
                    terms += [pitch_loss(estimate.pitch, targets, frames), self.mask_loss(estimate, harmonics, targets)]
                yield sum(loss for loss, _ in terms), torch.cat([figures.detach() for _, figures in terms])

    def step(self, loss: Tensor, rate: float) -> None:
        self.network.zero_grad()
        loss.backward()
        if not torch.nn.utils.clip_grad_norm_(self.network.parameters(), 3).isfinite():
            return
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()

    @torch.no_grad()
    def judge(self, speech: Corpus, noise: Corpus, batches: int = 12) -> Tensor:
        seed(0)
        losses = self.losses(Mixer(speech, noise, CLIP_LENGTH))
        return torch.stack([next(losses)[1] for _ in range(batches * SEGMENTS)]).mean(0)

    def parts(self) -> list:
        return [self.network, *self.optimisers]


def seed(number: int) -> None:
    torch.manual_seed(number)
    random.seed(number)


def corpora(folders: list[Path]) -> tuple[Corpus, Corpus]:
    """The files to fit to, and those that are kept aside."""
    groups = [sorted(folder.glob("*.pcm")) for folder in folders]
    if not all(groups):
        raise SystemExit(f"{folders[groups.index([])]} has no recordings; make it with training/prepare.ts.")
    aside = [group[KEPT_ASIDE // 2 :: KEPT_ASIDE] for group in groups]
    fitted = [[path for path in group if path not in kept] for group, kept in zip(groups, aside, strict=True)]
    return Corpus(fitted), Corpus([group for group in aside if group] or fitted)


def report(title: str, figures: Tensor) -> None:
    print(title, *(f"{name} {value:.4f}" for name, value in zip(FIGURES, figures.tolist(), strict=True)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, nargs="+", required=True, help="folders, each drawn equally often")
    parser.add_argument("--noise", type=Path, nargs="+", required=True)
    parser.add_argument("--minutes", type=float, required=True, help="of the whole fit, with those already spent")
    parser.add_argument("--checkpoint", type=Path, default=Path("speech-model.pt"))
    parser.add_argument("--start-from", type=Path, help="a checkpoint whose weights to begin with")
    parser.add_argument("--clips", type=int, default=8, help="in a batch; a GPU takes 128 or more")
    options = parser.parse_args()

    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    torch.set_float32_matmul_precision("high" if torch.cuda.is_available() else "highest")
    torch.set_flush_denormal(True)
    speech, speech_aside = corpora(options.speech)
    noise, noise_aside = corpora(options.noise)
    fit = Fit(options.clips)
    spent, steps = 0.0, 0
    if options.checkpoint.exists():
        saved = torch.load(options.checkpoint)
        spent, steps = saved["seconds"], saved["steps"]
        for part, state in zip(fit.parts(), saved["parts"], strict=True):
            part.load_state_dict(state)
    elif options.start_from:
        fit.network.load_state_dict(torch.load(options.start_from)["parts"][0])
    seed(steps + 1)
    mixer = Mixer(speech, noise, CLIP_LENGTH)
    strands = [fit.losses(mixer) for _ in range(STRANDS)]

    while spent < 60 * options.minutes:
        began, figures = time.monotonic() - spent, []
        until = min(spent + REPORT_SECONDS, 60 * options.minutes)
        while spent < until:
            progress = (spent + 1) / (60 * options.minutes + 1)
            loss, latest = next(strands[steps % STRANDS])
            fit.step(loss, LEARNING_RATE * min(1, progress / WARM_UP_SHARE, (1 - progress) / COOL_DOWN_SHARE))
            figures.append(latest)
            spent, steps = time.monotonic() - began, steps + 1
        parts = [part.state_dict() for part in fit.parts()]
        torch.save({"seconds": spent, "steps": steps, "parts": parts}, options.checkpoint)
        report(f"{spent:.0f} s, {steps} steps:", torch.stack(figures).mean(0))
    report("fitted speech and noise:", fit.judge(speech, noise))
    report("speech kept aside:", fit.judge(speech_aside, noise))
    report("both kept aside:", fit.judge(speech_aside, noise_aside))


if __name__ == "__main__":
    main()
