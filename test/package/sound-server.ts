import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { vi } from 'vitest';
import { interleave } from '../../src/formats/pcm.ts';

/**
 * A private PulseAudio in `folder`, with a silent loudspeaker and two microphones, "Stereo" and "Mono", which hear
 * `audio` over and over. Firefox runs no audio without an output, and neither browser's own fake device has both kinds.
 */
export async function startSoundServer(folder, { sampleRate, channels }) {
  mkdirSync(folder);
  const socket = join(folder, 'socket');
  const env = { ...process.env, PULSE_SERVER: `unix:${socket}`, PULSE_COOKIE: join(folder, 'cookie') };
  const sink = (name) => `module-null-sink sink_name=${name} rate=${sampleRate}`;
  const microphone = (name, map) =>
    `module-remap-source master=room.monitor source_name=${name} source_properties=device.description=${name} channels=${map.split(',').length} channel_map=${map}`;
  const microphones = [microphone('Stereo', 'front-left,front-right'), microphone('Mono', 'mono')];
  const modules = [
    sink('loudspeaker'),
    sink('room'),
    ...microphones,
    `module-native-protocol-unix socket=${socket} auth-anonymous=1 auth-cookie-enabled=0`,
  ];
  const flags = ['-n', '--exit-idle-time=-1', '--use-pid-file=no', '--realtime=no', '--high-priority=no'];
  // A stream must end with its device, and not move to another.
  writeFileSync(join(folder, 'daemon.conf'), 'rescue-streams = no\n');
  const server = spawn('pulseaudio', [...flags, ...modules.map((module) => `--load=${module}`)], {
    env: { PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder, PULSE_CONFIG: join(folder, 'daemon.conf') },
    stdio: 'ignore',
  });
  await vi.waitUntil(() => existsSync(socket), { timeout: 30_000 });

  const format = ['--format=float32le', `--rate=${sampleRate}`, `--channels=${channels.length}`];
  const player = spawn('pacat', ['--device=room', ...format], { env, stdio: ['pipe', 'ignore', 'ignore'] });
  const bytes = Buffer.from(interleave(channels).buffer);
  const endless = new Readable({ read: () => endless.push(bytes) });
  endless.pipe(player.stdin).on('error', () => endless.destroy());

  async function whileUnplugged(work) {
    const pactl = (...args) => execFileSync('pactl', args, { env });
    pactl('unload-module', 'module-remap-source');
    try {
      await work();
    } finally {
      for (const module of microphones) pactl('load-module', ...module.split(' '));
    }
  }
  function stop() {
    player.kill();
    server.kill();
  }
  return { env, whileUnplugged, stop };
}
