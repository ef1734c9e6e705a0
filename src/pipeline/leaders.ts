import type { Lead } from '../beam/talker-frame.ts';
import type { Stage } from '../dsp/stage.ts';

/** Notes who leads when, for stages that come to that time later. */
export class Leaders implements Stage<Lead> {
  private changes: Lead[] = [];

  push(lead: Lead): void {
    if (lead.talker !== this.changes.at(-1)?.talker) this.changes.push(lead);
  }

  /** Times must not go back. */
  at(time: number): number {
    while (this.changes[1]?.time <= time) this.changes.shift();
    return this.changes[0]?.talker ?? 0;
  }

  flush(): void {}

  reset(): void {
    this.changes = [];
  }
}
