"""Separates a WAV file with pyroomacoustics' AuxIVA: auxiva.py INPUT OUTPUT TALKERS"""

import sys

import numpy as np
from pyroomacoustics.bss import auxiva
from scipy import signal
from scipy.io import wavfile

FRAME = {"nperseg": 1024, "noverlap": 768}

rate, samples = wavfile.read(sys.argv[1])
spectra = signal.stft(samples.T / 32768, **FRAME)[2]
talkers = auxiva(spectra.T.copy(), n_src=int(sys.argv[3]), n_iter=30)
wavfile.write(sys.argv[2], rate, signal.istft(talkers.T, **FRAME)[1].T.astype(np.float32))
