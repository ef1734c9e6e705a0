/**
 * One step of a stream. A stage is built with the stage that follows it, and hands each result on as soon as it can.
 * What it hands on is borrowed: it is overwritten by the next result, and must not be changed.
 */
export interface Stage<Input> {
  push(input: Input): void;
  /** Ends the stream: hands on all that is held back, then flushes the next stage. */
  flush(): void;
  /** Returns this stage and the ones after it to their state when new. */
  reset(): void;
  /** Offers time for a piece of work that the next input would otherwise begin with. No result changes. */
  idle?(): void;
}

/** The end of a chain. */
export function sink<Input>(receive: (input: Input) => void): Stage<Input> {
  return { push: receive, flush() {}, reset() {} };
}

/** The factor of a recursive average that forgets with the given time constant. */
export function smoothingFactor(timeConstantSeconds: number, hopSeconds: number): number {
  return Math.exp(-hopSeconds / timeConstantSeconds);
}

/** Puts a conversion in front of a stage. */
export function adapt<Input, Output>(next: Stage<Output>, convert: (input: Input) => Output): Stage<Input> {
  return {
    push: (input) => next.push(convert(input)),
    flush: () => next.flush(),
    reset: () => next.reset(),
    idle: () => next.idle?.(),
  };
}

/** Hands each input to two stages, the first one first. */
export function fork<Input>(first: Stage<Input>, second: Stage<Input>): Stage<Input> {
  return {
    push(input) {
      first.push(input);
      second.push(input);
    },
    flush() {
      first.flush();
      second.flush();
    },
    reset() {
      first.reset();
      second.reset();
    },
    idle: () => second.idle?.(),
  };
}

/** A stage and the longest that it holds a result back, in the unit of its input. */
export interface Delayed<Input> {
  stage: Stage<Input>;
  latency: number;
}

/** Hands on one input of every `step`, from the `first` on. */
export function thin<Input>(step: number, next: Stage<Input>, first = 0): Stage<Input> {
  let count = 0;
  return {
    push(input) {
      if (count++ % step === first) next.push(input);
    },
    flush: () => next.flush(),
    reset() {
      count = 0;
      next.reset();
    },
    idle: () => next.idle?.(),
  };
}
