import { spawnSync } from 'node:child_process';

/** What one process took. */
export interface Usage {
  /** User and system time, on all threads. */
  cpuSeconds: number;
  clockSeconds: number;
  /** Known for Rahmonic alone. */
  megabytes: number;
}

/** A program gets no further round once it has taken this long. */
const BUDGET_SECONDS = 8;
/** A round repeats a short program until it has taken this long. */
const MIN_ROUND_SECONDS = 0.3;

/** Runs the commands in turn, round after round, so that all meet the same load. Each figure is the best of its rounds. */
export function measureInTurn(commands: string[][], rounds: number, onRun: (index: number) => void): Usage[] {
  const runs = commands.map((): Usage[] => []);
  for (let round = 1; round <= rounds; round++) {
    commands.forEach((command, index) => {
      const spent = () => runs[index].reduce((sum, run) => sum + run.clockSeconds, 0);
      if (spent() > BUDGET_SECONDS) return;
      onRun(index);
      do runs[index].push(measure(command));
      while (spent() < round * MIN_ROUND_SECONDS);
    });
  }
  return runs.map((usages) => {
    const best = (figure: keyof Usage) => Math.min(...usages.map((usage) => usage[figure]));
    return { cpuSeconds: best('cpuSeconds'), clockSeconds: best('clockSeconds'), megabytes: best('megabytes') };
  });
}

/** Node cannot tell a child's CPU time, but bash can. */
function measure(command: string[]): Usage {
  const { status, stderr, error } = spawnSync('bash', ['-c', 'time "$@"', 'bash', ...command], {
    // Extra certificates are parsed at each start of Node, and would double the time of `node -e 0`.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, LC_ALL: 'C', TIMEFORMAT: '%3R %3U %3S' },
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`${command.join(' ')} failed:\n${error ?? stderr}`);
  const [clockSeconds, user, system] = stderr.trim().split(/\s/).slice(-3).map(Number);
  const kibibytes = Number(/^peak (\d+)$/m.exec(stderr)?.[1]);
  return { cpuSeconds: user + system, clockSeconds, megabytes: (kibibytes * 1024) / 1e6 };
}
