"""pyroomacoustics' side of bench/simulation.ts: takes a job as JSON, and prints its result and least CPU time."""

import json
import sys
import time

import numpy as np
import pyroomacoustics as pra
from pyroomacoustics.directivities import Cardioid, DirectionVector

pra.constants.set("num_threads", 1)


def shoebox(job):
    """The image order is the one that pyroomacoustics itself chooses for the room's RT60."""
    absorption, order = pra.inverse_sabine(job["rt60"], job["size"])
    materials = pra.Material(absorption)
    if "materials" in job:
        octaves = [125, 250, 500, 1000, 2000, 4000]
        walls = {wall: {"coeffs": shares, "center_freqs": octaves} for wall, shares in job["materials"].items()}
        materials = pra.make_materials(**walls)
    air = "materials" in job
    box = pra.ShoeBox(job["size"], fs=job["sampleRate"], materials=materials, max_order=order, air_absorption=air)
    patterns = None
    if job.get("pattern") == "cardioid":
        patterns = [Cardioid(DirectionVector(azimuth, 90, degrees=True)) for azimuth in job["facingsDeg"]]
    box.add_microphone_array(pra.MicrophoneArray(np.array(job["microphones"]).T, job["sampleRate"], patterns))
    return box


def room(job):
    def run():
        box = shoebox(job)
        box.add_source(job["source"])
        box.compute_rir()
        return box.rir[0][0]

    return run


def data_set(job):
    signals = np.frombuffer(sys.stdin.buffer.read(), np.float32).reshape(2, -1)

    def mixture(item):
        box = shoebox({**item, "sampleRate": job["sampleRate"]})
        for position, signal in zip(item["sources"], signals, strict=True):
            box.add_source(position, signal=signal)
        speech, noise = box.simulate(return_premix=True)
        return speech + noise * speech.std() / noise.std() * 10 ** (-item["snrDb"] / 20)

    return lambda: np.array([mixture(item).std() for item in job["items"]])


def direction(job):
    microphones = np.array(job["microphones"])
    samples = np.frombuffer(sys.stdin.buffer.read(), np.float32).reshape(len(microphones), -1)

    def run():
        spectra = pra.transform.stft.analysis(samples.T, 512, 256, win=pra.hann(512)).transpose(2, 1, 0)
        finder = pra.doa.algorithms[job["method"]](microphones[:, :2].T, job["sampleRate"], 512, n_grid=360)
        finder.locate_sources(spectra, freq_range=[200, 4000])
        return np.degrees(finder.azimuth_recon)

    return run


job = json.loads(sys.argv[1])
run = {"room": room, "dataSet": data_set, "direction": direction}[job["name"]](job)
times = []
for _ in range(job["repeats"]):
    start = time.process_time()
    values = run()
    times.append(time.process_time() - start)
json.dump({"version": pra.__version__, "seconds": min(times), "values": values.tolist()}, sys.stdout)
