import { expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { Separation } from '../../src/beam/separation.ts';
import { leads } from '../../src/beam/talker-frame.ts';
import { sink } from '../../src/dsp/stage.ts';
import { Stft } from '../../src/dsp/stft.ts';
import { layoutOf } from '../support/periodograms.ts';

it('knows a talker again after many passages of silence, and gives a latecomer the next number', () => {
  const talkers = [
    {
      azimuthDeg: 30,
      turns: [
        [0, 3],
        [27, 30],
      ],
    },
    {
      azimuthDeg: 150,
      turns: [
        [3, 18],
        [24, 27],
      ],
    },
    { azimuthDeg: 270, turns: [[18, 24]] },
  ];
  const { mixture } = simulate({
    array: 'ring:4x0.05',
    sampleRate: 8000,
    seconds: 30,
    talkers,
    noises: [{ field: 'sensor', snrDb: 20 }],
  });
  const layout = layoutOf({ sampleRate: 8000, frameSeconds: 0.064 });
  const heard = [];
  const separation = new Separation(
    { layout, channelCount: 4, lookAheadSeconds: 6 },
    leads(
      layout,
      sink((lead) => heard.push(lead)),
    ),
  );
  const stft = new Stft(layout, 4, 'covering', separation);
  stft.push(mixture.channels);
  stft.flush();
  const leaderAt = (seconds) => heard.find(({ time }) => time > seconds).talker;
  expect([1.5, 5, 16, 21, 25.5, 28.5].map(leaderAt)).toEqual([0, 1, 1, 2, 1, 0]);
});
