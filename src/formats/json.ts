/** `JSON.parse`, with an error that says what to do. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const reason = (cause as Error).message.replace(/\s+/g, ' ');
    throw new Error(`This is not valid JSON (${reason}); check its quotes, commas and brackets.`, { cause });
  }
}
