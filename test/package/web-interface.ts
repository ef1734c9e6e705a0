import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { writeAudio } from '../../src/node/index.ts';
import { enhance } from '../../src/pipeline/enhance.ts';
import { between, levelDb, snrDb } from '../support/signals.ts';

/** The nodes, the microphones, the workers and the manual's pages. The page's globals are in fixtures/strict/main.js. */
export function describeWebInterface({ name, withPage, served }) {
  describe('the web interface', () => {
    it('runs the manual’s tuner', () =>
      withPage('tuner/', async (page) => {
        await page.click('button');
        const shown = await page.waitForFunction(
          () => /^D3 \+3[5-9] /.exec(document.querySelector('output').value)?.[0],
        );
        expect(await shown.jsonValue()).toContain('D3');
      }));

    it('keeps the browser’s canceller only for one channel, and tracks with no output connected', () =>
      withPage('strict/', async (page) => {
        const opened = await page.evaluate(async () => {
          const context = new AudioContext();
          const first = await openMicrophones(context);
          const devices = await navigator.mediaDevices.enumerateDevices();
          await hears(first.source.connect(await createVoiceNode(context, { workletUrl })), 150);
          first.close();
          const opened = [];
          for (const [name, echoCancellation] of [['Stereo'], ['Mono'], ['Mono', false], ['Stereo', true]]) {
            const { deviceId } = devices.find(({ label }) => label === name);
            const { source, close, ...facts } = await openMicrophones(context, { deviceId, echoCancellation });
            const { noiseSuppression, autoGainControl } = source.mediaStream.getAudioTracks()[0].getSettings();
            opened.push({ ...facts, isLevelled: noiseSuppression || autoGainControl });
            close();
          }
          return opened;
        });
        // Chromium on Linux makes two channels of every device.
        const mono = name === 'Chromium' ? 2 : 1;
        expect(opened).toEqual([
          { label: 'Stereo', channelCount: 2, echoCancellation: false, isLevelled: false },
          { label: 'Mono', channelCount: mono, echoCancellation: mono === 1, isLevelled: false },
          { label: 'Mono', channelCount: mono, echoCancellation: false, isLevelled: false },
          { label: 'Stereo', channelCount: 1, echoCancellation: true, isLevelled: false },
        ]);
      }));

    it('takes the microphone to the far end of the manual’s call', () =>
      withPage('open/', async (page) => {
        const heard = await page.evaluate(async () => {
          const [near, far] = [new RTCPeerConnection(), new RTCPeerConnection()];
          near.onicecandidate = ({ candidate }) => far.addIceCandidate(candidate);
          far.onicecandidate = ({ candidate }) => near.addIceCandidate(candidate);
          const arrival = new Promise((done) => far.addEventListener('track', done));
          const voice = await joinCall(near);
          // The microphone's endless vowel may be taken for a machine's.
          await voice.update({ bypass: true });
          await near.setLocalDescription();
          await far.setRemoteDescription(near.localDescription);
          await far.setLocalDescription();
          await near.setRemoteDescription(far.localDescription);
          const [srcObject] = (await arrival).streams;
          Object.assign(new Audio(), { srcObject, muted: true }).play();
          const context = new AudioContext();
          return hears(context.createMediaStreamSource(srcObject).connect(await createPitchNode(context)), 150);
        });
        expect(heard.confidence).toBeGreaterThan(0.5);
      }));

    it('cancels the playback at the second input, and is bypassed while it runs', async () => {
      const { mixture, playback } = simulate({
        array: 'line:2x0.1',
        seconds: 6,
        room: { rt60: 0.25 },
        talkers: [{ start: 5 }],
        loudspeakers: [{ delaySeconds: 0.08 }],
        noises: [{ field: 'sensor', snrDb: 45 }],
      });
      await writeAudio(join(served(), 'microphones.wav'), mixture);
      await writeAudio(join(served(), 'playback.wav'), playback);
      await withPage('open/', async (page) => {
        const [cancelled, bypassed] = await page.evaluate(async () => {
          async function render(bypass) {
            const context = new OfflineAudioContext(1, 5 * 16_000, 16_000);
            async function play(path) {
              const { channels, sampleRate } = await readAudio(await (await fetch(path)).blob());
              const buffer = context.createBuffer(channels.length, channels[0].length, sampleRate);
              for (const [channel, samples] of channels.entries()) buffer.copyToChannel(samples, channel);
              const source = new AudioBufferSourceNode(context, { buffer });
              source.start();
              return source;
            }
            const voice = await createVoiceNode(context, { playback: await play('/playback.wav') });
            (await play('/microphones.wav')).connect(voice).connect(context.destination);
            await voice.update({ bypass });
            const output = (await context.startRendering()).getChannelData(0);
            return [...output.subarray(Math.round(voice.latency * 16_000))];
          }
          return [await render(false), await render(true)];
        });
        const late = (samples) => between(Float32Array.from(samples), 3.5, 4.9);
        expect(levelDb(late(cancelled), late(mixture.channels[0]))).toBeLessThan(-25);
        expect(snrDb(late(mixture.channels[0]), late(bypassed))).toBeGreaterThan(100);
      });
    });

    it('gives sound and pitch again after its input is disconnected and returns with more channels', () =>
      withPage('strict/', async (page) => {
        const peak = await page.evaluate(async () => {
          const context = new AudioContext();
          const voice = await createVoiceNode(context, { workletUrl, beamOnly: true });
          const analyser = voice.connect(new AnalyserNode(context));
          const play = (frequency, numberOfInputs) => {
            const oscillator = new OscillatorNode(context, { type: 'sawtooth', frequency });
            const merger = new ChannelMergerNode(context, { numberOfInputs });
            for (let input = 0; input < numberOfInputs; input++) oscillator.connect(merger, 0, input);
            merger.connect(voice);
            oscillator.start();
            return merger;
          };
          const first = play(150, 1);
          await hears(voice, 150);
          first.disconnect();
          await hears(voice, 0);
          play(220, 4);
          await hears(voice, 220);
          const samples = new Float32Array(analyser.fftSize);
          analyser.getFloatTimeDomainData(samples);
          return Math.max(...samples);
        });
        expect(peak).toBeGreaterThan(0.01);
      }));

    it('enhances in a worker as on the page’s thread, with progress, and can be aborted', async () => {
      const { mixture } = simulate({ array: 'line:2x0.1', seconds: 3, noises: [{ snrDb: 10 }] });
      await writeAudio(join(served(), 'take.wav'), mixture);
      await withPage('open/', async (page) => {
        const { samples, shares, abortion } = await page.evaluate(async () => {
          const audio = await readAudio(await (await fetch('/take.wav')).blob());
          const shares = [];
          const enhanced = await enhanceInWorker(audio, { onProgress: (share) => shares.push(share) });
          const stored = await readAudio(await writeWav(enhanced));
          const controller = new AbortController();
          const options = { signal: controller.signal, onProgress: () => controller.abort() };
          const abortion = await trackPitchInWorker(audio, options).catch(({ name }) => name);
          return { samples: [...stored.channels[0]], shares, abortion };
        });
        expect(snrDb(enhance(mixture).channels[0], Float32Array.from(samples))).toBeGreaterThan(50);
        expect(shares.length).toBeGreaterThan(3);
        expect([shares.at(-1), abortion]).toEqual([1, 'AbortError']);
      });
    });

    it('rejects with the remedy when a content policy forbids the start, and can then try again', async () => {
      await withPage('strict/', async (page) => {
        const outcomes = await page.evaluate(async () => {
          const context = new OfflineAudioContext(1, 128, 48_000);
          const audio = { sampleRate: 16_000, channels: [new Float32Array(160)] };
          const messageOf = (starting) => starting.catch((error) => error.message);
          return [
            await messageOf(createVoiceNode(context)),
            (await createVoiceNode(context, { workletUrl })).latency > 0,
            await messageOf(createPitchNode(context)),
            (await createPitchNode(context, { workletUrl: pitchWorkletUrl })).latency < 0.045,
            await messageOf(inspectInWorker(audio)),
            (await inspectInWorker(audio, { workerUrl: workletUrl })).frames,
          ];
        });
        const [voice, pitch, worker] = ['/worklet.js', '/pitch-worklet.js', 'workerUrl'].map((remedy) =>
          expect.stringContaining(remedy),
        );
        expect(outcomes).toEqual([voice, true, pitch, true, worker, 160]);
      });
      await withPage('strict/no-wasm.html', async (page) => {
        const starting = page.evaluate(() => createVoiceNode(new AudioContext(), { workletUrl }));
        await expect(starting).rejects.toThrow('wasm-unsafe-eval');
      });
    });
  });
}
