"""Writes a checkpoint's weights as the product reads them, and what the network then makes of a test sound."""

import argparse
import base64
import json
from pathlib import Path

import torch
from network import Estimate, Pitch, SpeechNetwork
from settings import HOP, RATE
from spectra import Spectra
from torch import Tensor

FORMAT = {"format": "rahmonic-speech-model", "version": 1}
TEST_FRAMES, CHECKED_FRAME = 40, 25


def encoded(values: Tensor) -> str:
    return base64.b64encode(values.contiguous().numpy().tobytes()).decode()


def stored(name: str, weights: Tensor) -> dict:
    """Also rounds the weights in place to what is stored. Matrices take 8 bits, with a scale for each row."""
    shape = list(weights.shape)
    if "weight" not in name or shape[0] == 1:
        return {"shape": shape, "values": encoded(weights.copy_(weights.half()).half())}
    scales = (weights.abs().amax(1, keepdim=True) / 127).clamp(min=1e-6).half()
    integers = (weights / scales).round().clamp(-127, 127)
    weights.copy_(integers * scales)
    return {"shape": shape, "scales": encoded(scales), "values": encoded(integers.char())}


def outputs_of(pitch: Pitch, estimate: Estimate | None = None) -> dict:
    rows = {"pitchLogits": pitch.logits - pitch.logits.amax(-1, keepdim=True), "verdict": pitch.verdict}
    if estimate:
        rows |= {"maskLogits": estimate.mask_logits, "combWeights": estimate.comb_weights}
    return {name: encoded(values[0, CHECKED_FRAME].half()) for name, values in rows.items()}


def reference(network: SpeechNetwork) -> dict:
    """A gliding buzz that starts in noise."""
    time = torch.arange(TEST_FRAMES * HOP) / RATE
    buzz = sum(torch.sin(2 * torch.pi * number * (120 * time + 40 * time**2)) / number for number in range(1, 30))
    samples = (3000 * buzz * (time > 0.2) + 600 * torch.randn(len(time))).short()
    light, _, live, offline, _ = network(Spectra()(samples[None].float()), network.initial_state(1))
    return {
        "samples": encoded(samples),
        "frame": CHECKED_FRAME,
        "light": outputs_of(light),
        "live": outputs_of(live.pitch, live),
        "offline": outputs_of(offline.pitch, offline),
    }


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("model", type=Path, help="the JSON file to write")
    parser.add_argument("--reference", type=Path, help="where to write the test sound and its outputs")
    options = parser.parse_args()

    torch.manual_seed(0)
    network = SpeechNetwork()
    network.load_state_dict(torch.load(options.checkpoint, map_location="cpu")["parts"][0])
    tensors = {name: stored(name, weights) for name, weights in network.named_parameters()}
    options.model.write_text(json.dumps(FORMAT | {"tensors": tensors}, indent=2) + "\n")
    if options.reference:
        options.reference.write_text(json.dumps(reference(network), indent=2) + "\n")


if __name__ == "__main__":
    main()
