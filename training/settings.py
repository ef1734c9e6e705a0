"""The speech model's frames, bands and pitch grid, from the file that the product reads too."""

import json
from pathlib import Path

SETTINGS = json.loads((Path(__file__).parent.parent / "src/speech/settings.json").read_text())

RATE = 16_000
HOP = round(SETTINGS["hopSeconds"] * RATE)
FRAME = round(SETTINGS["frameSeconds"] * RATE)
LONG_FRAME = round(SETTINGS["longFrameSeconds"] * RATE)
BIN_COUNT = FRAME // 2 + 1
BAND_COUNT = len(SETTINGS["bandEdges"]) - 1
PITCH_COUNT = SETTINGS["pitchCount"]
STEPS_PER_OCTAVE = SETTINGS["stepsPerOctave"]
LOWEST_PITCH_HZ = SETTINGS["lowestPitchHz"]

# Samples from one pitch label to the next: the centres of both frames lie on this grid.
LABEL_HOP = 64
