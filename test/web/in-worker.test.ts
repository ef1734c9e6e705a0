import { afterAll, describe, expect, it, vi } from 'vitest';
import { simulate } from '../../sim/index.ts';
import * as core from '../../src/index.ts';
import * as web from '../../src/web/index.ts';
import { serveJob } from '../../src/web/worker-jobs.ts';

const workers = [];

/** Both ends of a worker on this thread. The browsers' tests have real ones. */
class LocalWorker {
  isEnded = false;

  constructor() {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (event) => this.isEnded || this.onmessage(event);
    this.port = port1;
    serveJob(port2);
    workers.push(this);
  }

  postMessage(...message) {
    this.port.postMessage(...message);
  }

  terminate() {
    this.isEnded = true;
    this.port.close();
  }
}
vi.stubGlobal('Worker', LocalWorker);
afterAll(() => vi.unstubAllGlobals());

const { mixture, array, playback } = simulate({
  array: 'ring:3x0.05',
  seconds: 2.5,
  loudspeakers: [{ levelDb: -10 }],
  noises: [{ snrDb: 20 }],
});

describe('the functions in a worker', () => {
  it.each([
    ['enhance', { outputRate: 8000, playback }],
    ['trackPitch', { fmax: 400 }],
    ['findSpeech', { paddingSeconds: 0.1 }],
    ['separate', { array }],
    ['locate', { array }],
    ['inspect', { array }],
    ['measureVoice', {}],
  ])('give what %s gives, with progress that rises to 1', async (name, options) => {
    const shares = [];
    const [inWorker, direct] = [{ ...web }[`${name}InWorker`], { ...core }[name]];
    const result = await inWorker(mixture, { ...options, onProgress: (share) => shares.push(share) });
    expect(result).toEqual(direct(mixture, options));
    expect(shares.length).toBeGreaterThan(2);
    expect(shares).toEqual([...new Set(shares)].sort((a, b) => a - b));
    expect(shares.at(-1)).toBe(1);
    expect(workers.at(-1).isEnded).toBe(true);
  });

  it('end the worker when they are aborted, and start none if they were', async () => {
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort() };
    await expect(web.enhanceInWorker(mixture, options)).rejects.toMatchObject({ name: 'AbortError' });
    expect(workers.splice(0).at(-1).isEnded).toBe(true);
    await expect(web.enhanceInWorker(mixture, options)).rejects.toMatchObject({ name: 'AbortError' });
    expect(workers).toEqual([]);
  });

  it('pass on warnings and errors', async () => {
    const warnings = [];
    const channels = mixture.channels.with(1, new Float32Array(mixture.channels[0].length));
    await web.trackPitchInWorker({ ...mixture, channels }, { onWarning: (message) => warnings.push(message) });
    expect(warnings.join()).toContain('Channel 1 is dead');
    await expect(web.enhanceInWorker(mixture, { maxAttenuation: 3 })).rejects.toThrow("'maxAttenuationDb'?");
    await expect(web.enhanceInWorker(mixture, { maxAttenuationDb: -3 })).rejects.toThrow('0 dB or more');
    await expect(web.enhanceInWorker(mixture, { postFilter: {} })).rejects.toThrow('cannot cross');
  });

  it('take an empty recording', async () => {
    const { channels } = await web.enhanceInWorker({ sampleRate: 16_000, channels: [new Float32Array(0)] });
    expect(channels).toEqual([new Float32Array(0)]);
  });
});
