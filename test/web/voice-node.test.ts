import { describe, expect, it } from 'vitest';
import { siSdr } from '../../src/metrics/index.ts';
import { enhance } from '../../src/pipeline/enhance.ts';
import { createVoiceNode, openMicrophones } from '../../src/web/index.ts';
import { createPitchNode } from '../../src/web/pitch.ts';
import { heldVowel } from './held-vowel.ts';

// It is optional, and cannot load where the system has no sound library.
const webAudio = await import('node-web-audio-api').catch(() => undefined);

describe.skipIf(!webAudio && !process.env.CI)('createVoiceNode on node-web-audio-api', () => {
  it('gives the live enhancer’s audio, and pitch events on the context’s clock', async () => {
    const audio = heldVowel({ hz: 150, channelCount: 4, seconds: 0.4, sampleRate: 16_000 });
    const { sampleRate, channels, vowel } = audio;
    const context = new webAudio.OfflineAudioContext(1, 1.2 * sampleRate, sampleRate);
    const buffer = context.createBuffer(channels.length, vowel.length, sampleRate);
    for (const [channel, samples] of channels.entries()) buffer.copyToChannel(samples, channel);
    const source = new webAudio.AudioBufferSourceNode(context, { buffer });
    const voice = await createVoiceNode(context);
    const frames = [];
    voice.addEventListener('pitch', ({ detail }) => frames.push(detail));
    source.connect(voice).connect(context.destination);
    source.start(0.4);
    const output = (await context.startRendering()).getChannelData(0);

    const heard = output.subarray(Math.round((0.4 + voice.latency) * sampleRate)).slice(0, vowel.length);
    expect(siSdr(enhance(audio, { live: true }).channels[0], heard)).toBeGreaterThan(40);
    await expect.poll(() => frames.at(-1)?.time, { timeout: 30_000 }).toBeGreaterThan(1);
    const voiced = frames.filter(({ f0 }) => Math.abs(f0 - 150) < 3);
    expect(Math.abs(voiced[0].time - 0.4)).toBeLessThan(0.05);
    expect(Math.abs(voiced.at(-1).time - 0.8)).toBeLessThan(0.05);
  });

  it('runs in real time until it is closed', async () => {
    // It waits on another thread for every block, which is slow on busy cores, and a low rate needs few blocks.
    const context = new webAudio.AudioContext({ sinkId: { type: 'none' }, sampleRate: 8000 });
    const voice = await createVoiceNode(context);
    const source = new webAudio.OscillatorNode(context, { type: 'sawtooth', frequency: 200 });
    source.connect(voice).connect(context.destination);
    source.start();
    const pitches = [];
    voice.addEventListener('pitch', ({ detail }) => pitches.push(detail.f0));
    await expect.poll(() => pitches.at(-1), { timeout: 30_000 }).toBeCloseTo(200, -0.5);
    await voice.update({ bypass: true });
    await expect(voice.update({ azimuthDeg: 90 })).rejects.toThrow('give the array');
    await expect(voice.update({ bypas: true })).rejects.toThrow("'bypass'?");
    voice.close();
    await expect(voice.update({ bypass: false })).rejects.toThrow('closed');
    const count = pitches.length;
    await expect.poll(() => context.currentTime, { timeout: 30_000 }).toBeGreaterThan(context.currentTime + 0.05);
    expect(pitches).toHaveLength(count);
    await context.close();
    await expect(createVoiceNode(context)).rejects.toThrow('closed');
  });

  it('rejects with the cause when it cannot start', async () => {
    const context = new webAudio.OfflineAudioContext(1, 128, 48_000);
    await expect(createVoiceNode(context, { workletUrl: 'missing.js' })).rejects.toThrow('missing.js');
    await expect(createVoiceNode(context, { fmin: 500, fmax: 100 })).rejects.toThrow('fmin');
    await expect(createVoiceNode(context, { azimuth: 90 })).rejects.toThrow("'azimuthDeg'?");
    await expect(createVoiceNode(context, { playback: context.destination.context })).rejects.toThrow('the playback');
    await expect(createPitchNode(context, { fmin: 10 })).rejects.toThrow('fmin');
    await context.startRendering();
  });

  it('has a pitch node beside it', async () => {
    const context = new webAudio.OfflineAudioContext(1, 2048, 16_000);
    const source = new webAudio.OscillatorNode(context, { frequency: 440 });
    const tuner = await createPitchNode(context);
    const pitches = [];
    tuner.addEventListener('pitch', ({ detail }) => pitches.push(detail.f0));
    source.connect(tuner);
    source.start();
    await context.startRendering();
    await expect.poll(() => pitches[6], { timeout: 30_000 }).toBeCloseTo(440, 0);
  });
});

describe('without a browser', () => {
  it('says what is missing', async () => {
    await expect(createVoiceNode({})).rejects.toThrow('HTTPS');
    await expect(openMicrophones({})).rejects.toThrow('only in a browser');
  });
});
