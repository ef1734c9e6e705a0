/** How the pipeline's warnings and errors name a moment. */
const MOMENT = /(?<=\b(?:at|from) )\d+\.(\d+)(?= s\b)/g;

/** The pipeline counts from the first sample that it is given. After `--start`, a user counts from the file's. */
export function inWholeFile(sentence: string, startSeconds = 0): string {
  return sentence.replace(MOMENT, (time, decimals) => (Number(time) + startSeconds).toFixed(decimals.length));
}
