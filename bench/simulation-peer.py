"""pyroomacoustics' side of bench/simulation.ts: takes a job as JSON, and prints its result and least CPU time."""

import json
import sys
import time

import numpy as np
import pyroomacoustics as pra

pra.constants.set("num_threads", 1)


def room(job):
    absorption, order = pra.inverse_sabine(job["rt60"], job["size"])

    def run():
        box = pra.ShoeBox(job["size"], fs=job["sampleRate"], materials=pra.Material(absorption), max_order=order)
        box.add_source(job["source"])
        box.add_microphone_array(np.array(job["microphones"]).T)
        box.compute_rir()
        return box.rir[0][0]

    return run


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
run = {"room": room, "direction": direction}[job["name"]](job)
times = []
for _ in range(job["repeats"]):
    start = time.process_time()
    values = run()
    times.append(time.process_time() - start)
json.dump({"version": pra.__version__, "seconds": min(times), "values": values.tolist()}, sys.stdout)
