// A device that plays into its own microphones.
import { simulate } from '../../sim/index.ts';
import { sink } from '../../src/dsp/stage.ts';
import { EchoCanceller } from '../../src/echo/canceller.ts';
import { add, rms, scaled } from '../support/signals.ts';

export const ONE_MICROPHONE = { microphones: [[0, 0, 0]] };

/** The loudspeakers play throughout, 6 dB over a talker who joins at `talkerStart`. The noise is 40 dB under the talker. */
export function call({ loudspeakers = [{}], seconds = 7, talkerStart = 4.5, ...rest } = {}) {
  const { mixture, echo, playback } = simulate({
    array: ONE_MICROPHONE,
    seconds,
    room: { rt60: 0.25 },
    talkers: [{ azimuthDeg: 90, distance: 0.8, start: talkerStart }],
    noises: [{ kind: 'pink', snrDb: 40 }],
    loudspeakers: loudspeakers.map((own) => ({ levelDb: 6, delaySeconds: 0.03, ...own })),
    ...rest,
  });
  const near = mixture.channels.map((samples, channel) => add(samples, scaled(echo.channels[channel], -1)));
  return { mixture, playback, near };
}

/** The microphones behind a canceller, which gets the playback just in time. */
export function cancelled({ mixture, playback }, live, options = {}) {
  const { sampleRate, channels } = mixture;
  const output = channels.map((samples) => new Float32Array(samples.length));
  let written = 0;
  const canceller = new EchoCanceller(
    {
      sampleRate,
      channelCount: channels.length,
      playback: { sampleRate: playback.sampleRate, channelCount: playback.channels.length },
      live,
      ...options,
    },
    sink((block) => {
      for (const [channel, samples] of block.entries()) output[channel].set(samples, written);
      written += block[0].length;
    }),
  );
  const piece = (audio, hundredth) =>
    audio.channels.map((samples) =>
      samples.subarray(...[hundredth, hundredth + 1].map((at) => Math.ceil((at * audio.sampleRate) / 100))),
    );
  for (let hundredth = 0; (hundredth * sampleRate) / 100 < channels[0].length; hundredth++) {
    canceller.pushPlayback(piece(playback, hundredth));
    canceller.push(piece(mixture, hundredth));
  }
  canceller.flush();
  return output;
}

/** How far the echo has fallen between two times. All that differs from the near end counts as echo, harm to the talker too. */
export function removedDb({ mixture, near }, output, from, to, channel = 0) {
  const left = (samples) =>
    rms(add(samples, scaled(near[channel], -1)).subarray(from * mixture.sampleRate, to * mixture.sampleRate));
  return 20 * Math.log10(left(mixture.channels[channel]) / left(output[channel]));
}
