import { CELL_SECONDS } from './settings.ts';

/** What can be wrong with a channel. */
export type ChannelFault = 'dead' | 'hissing' | 'copied' | 'far-off' | 'clipped' | 'inverted';

/** A fault of one channel. */
export interface ChannelFinding {
  channel: number;
  kind: ChannelFault;
  /** When it was first noticed, in seconds. */
  time: number;
  /** How long it has lasted in all, not counting times when every channel was silent. */
  seconds: number;
}

const SYMPTOMS: Record<ChannelFault, string> = {
  dead: 'is dead',
  hissing: 'carries loud noise that the others do not',
  copied: 'is a copy of an earlier channel',
  'far-off': 'hears far less of the sound than the others',
  clipped: 'is heavily clipped',
  inverted: 'has its polarity inverted',
};

/** A finding as a sentence. */
export function describeFinding({ channel, kind, time }: ChannelFinding): string {
  // Polarity takes a while to tell, so the time says nothing of when it went wrong.
  return `Channel ${channel} ${SYMPTOMS[kind]}${kind === 'inverted' ? '' : `, from ${time.toFixed(1)} s`}.`;
}

/** Keeps one finding for each channel and kind of fault, so that it stays small in a stream without end. */
export class FindingLog {
  private readonly onFinding?: (finding: ChannelFinding) => void;
  findings: ChannelFinding[] = [];
  /** Each channel's present fault, confirmed or not. */
  private readonly current: (ChannelFinding | undefined)[] = [];

  constructor(onFinding?: (finding: ChannelFinding) => void) {
    this.onFinding = onFinding;
  }

  /** Notes a channel's state in the cell that ends at `time`. A fault is confirmed once it has lasted `neededSeconds`. */
  record(channel: number, kind: ChannelFault | undefined, time: number, neededSeconds: number): void {
    if (this.current[channel]?.kind !== kind) this.current[channel] = kind && this.findOrStart(channel, kind, time);
    const finding = this.current[channel];
    if (!finding) return;
    finding.seconds += CELL_SECONDS;
    if (finding.seconds >= neededSeconds) this.confirm(finding);
  }

  /** Ends the stream, and confirms the faults that still hold and have lasted `neededSeconds`. */
  close(neededSeconds: number): void {
    for (const finding of this.current) if (finding && finding.seconds >= neededSeconds) this.confirm(finding);
  }

  reset(): void {
    this.findings = [];
    this.current.length = 0;
  }

  private findOrStart(channel: number, kind: ChannelFault, time: number): ChannelFinding {
    const known = this.findings.find((finding) => finding.channel === channel && finding.kind === kind);
    return known ?? { channel, kind, time, seconds: 0 };
  }

  private confirm(finding: ChannelFinding): void {
    if (this.findings.includes(finding)) return;
    this.findings.push(finding);
    this.onFinding?.({ ...finding });
  }
}
