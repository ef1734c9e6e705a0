// Loaded in front of a Node program, to print its peak resident memory.
process.on('exit', () => console.error(`peak ${process.resourceUsage().maxRSS}`));
