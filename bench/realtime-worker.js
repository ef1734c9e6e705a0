// Stands in for the audio thread, which has no fine clock: runs the real worklet on blocks as they fall due, and times it.
const BLOCK_LENGTH = 128;

self.onunhandledrejection = ({ reason }) => self.postMessage({ error: String(reason) });

self.onmessage = async ({ data: { sampleRate, inputChannelCounts, script, processorOptions }, ports: [port] }) => {
  const samples = new Float32Array(await (await fetch('/samples')).arrayBuffer());
  const length = samples.length / inputChannelCounts.reduce((sum, count) => sum + count);
  let Processor;
  Object.assign(self, {
    sampleRate,
    currentTime: 0,
    AudioWorkletProcessor: class {
      port = port;
    },
    registerProcessor: (_name, registered) => {
      Processor = registered;
    },
  });
  importScripts(script);
  const processor = new Processor({ processorOptions });

  const inputs = inputChannelCounts.map((length) => Array.from({ length }, () => new Float32Array(BLOCK_LENGTH)));
  const channels = inputs.flat();
  const outputs = [[new Float32Array(BLOCK_LENGTH)]];
  const milliseconds = new Float64Array(Math.floor(length / BLOCK_LENGTH));
  const neverSet = new Int32Array(new SharedArrayBuffer(4));
  const origin = performance.now();
  for (let block = 0; block < milliseconds.length; block++) {
    for (let channel = 0; channel < channels.length; channel++) {
      const start = channel * length + block * BLOCK_LENGTH;
      for (let index = 0; index < BLOCK_LENGTH; index++) channels[channel][index] = samples[start + index];
    }
    self.currentTime = (block * BLOCK_LENGTH) / sampleRate;
    Atomics.wait(neverSet, 0, 0, origin + 1000 * self.currentTime - performance.now());
    const before = performance.now();
    if (!processor.process(inputs, outputs)) throw new Error('The processor did not start.');
    milliseconds[block] = performance.now() - before;
  }
  self.postMessage([...milliseconds]);
};
