/** Far more than any file of ours needs, and far less than would overflow the stack of code that walks the value. */
const MAX_DEPTH = 64;

/** `JSON.parse`, with an error that says what to do. */
export function parseJson(text: string): unknown {
  checkDepth(text);
  try {
    return JSON.parse(text);
  } catch (cause) {
    const reason = (cause as Error).message.replace(/\s+/g, ' ');
    throw new Error(`This is not valid JSON (${reason}); check its quotes, commas and brackets.`, { cause });
  }
}

function checkDepth(text: string): void {
  let depth = 0;
  let isInString = false;
  for (let index = 0; index < text.length; index++) {
    const sign = text[index];
    if (sign === '\\') index++;
    else if (sign === '"') isInString = !isInString;
    else if (isInString) continue;
    else if (sign === '[' || sign === '{') depth++;
    else if (sign === ']' || sign === '}') depth--;
    if (depth > MAX_DEPTH)
      throw new RangeError(`The JSON is nested over ${MAX_DEPTH} levels deep; check its brackets.`);
  }
}
