import type { Command } from 'commander';
import { allocateChannels, type Block } from '../src/dsp/audio.ts';
import { Resampler } from '../src/dsp/resampler.ts';
import { SampleQueue } from '../src/dsp/sample-queue.ts';
import { sink } from '../src/dsp/stage.ts';
import type { AudioStream, Warn } from '../src/formats/audio-stream.ts';
import { aboutFile } from '../src/node/errors.ts';
import { openAudio } from '../src/node/read-audio.ts';
import { chooseChannels } from '../src/pipeline/input.ts';
import { channelsFlag } from './flags.ts';
import type { Job } from './jobs/job.ts';

/** The flags of every command that cancels a loudspeaker. */
export interface PlaybackFlags {
  playback?: string;
  playbackChannels?: number[];
}

export function addPlaybackFlags(command: Command): Command {
  return command
    .option('--playback <file>', 'what a loudspeaker played during the recording; its echo is removed')
    .option(
      '--playback-channels <list>',
      "the input's channels that carry the playback, or none; by default the array's loopback",
      (text) => (text.toLowerCase() === 'none' ? [] : channelsFlag(text)),
    );
}

/** A job with the flags' playback. */
export function withPlaybackFlags<Own extends Job>(job: Own, { playback, playbackChannels }: PlaybackFlags): Own {
  if (playback !== undefined && playbackChannels?.length) {
    throw new Error('Give the playback once: as a file with --playback, or as channels with --playback-channels.');
  }
  return { ...job, playback, options: { ...job.options, playbackChannels } };
}

/** Runs a job on a recording that has the job's playback file as further channels, as a device has its loopback. */
export async function withPlayback<Own extends Job>(
  job: Own,
  audio: AudioStream,
  onWarning: Warn,
  run: (job: Own, audio: AudioStream) => Promise<void>,
): Promise<void> {
  if (job.playback === undefined) return run(job, audio);
  const path = job.playback;
  const { indices: channels } = chooseChannels(audio, job.options);
  await using playback = await openAudio(path, { onWarning });
  const playbackChannels = Array.from({ length: playback.channelCount }, (_, place) => audio.channelCount + place);
  const channelCount = audio.channelCount + playback.channelCount;
  await run(
    { ...job, options: { ...job.options, channels, playbackChannels } },
    { ...audio, channelCount, blocks: accompanied(audio, playback, path) },
  );
}

/** Playback that ends early is followed by silence. */
async function* accompanied(audio: AudioStream, playback: AudioStream, path: string): AsyncGenerator<Block> {
  const { channelCount } = playback;
  const queue = new SampleQueue(channelCount, audio.sampleRate);
  const rates = { fromRate: playback.sampleRate, toRate: audio.sampleRate };
  const resampler = new Resampler(
    { channelCount, ...rates },
    sink((block) => queue.add(block)),
  );
  const blocks = playback.blocks[Symbol.asyncIterator]();
  let position = Math.round((audio.startSeconds ?? 0) * audio.sampleRate);
  let hasEnded = false;
  for await (const block of audio.blocks) {
    const played = allocateChannels(channelCount, block[0].length);
    while (!hasEnded && queue.end < position + block[0].length) {
      queue.discard(position);
      const next = await aboutFile(path, () => blocks.next());
      hasEnded = next.done === true;
      if (hasEnded) resampler.flush();
      else resampler.push(next.value);
    }
    for (const [channel, samples] of played.entries()) queue.copyTo(samples, channel, position);
    position += block[0].length;
    yield [...block, ...played];
  }
}
