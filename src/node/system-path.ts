import { isUtf8 } from 'node:buffer';

/**
 * On Linux a file's name is any bytes, and old archives have names in Latin-1 or Shift JIS. In a string, each such
 * byte stands as a lone surrogate (as in Python's PEP 383), so paths can be joined and compared like any others.
 */
const ESCAPED_BYTE = /([\udc80-\udcff])/u;
const ESCAPE_BASE = 0xdc00;

/** A name from the system, as a string from which `systemPath` gives the same bytes back. */
export function pathFromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : ESCAPE_BASE + byte)));
}

/** A path as `node:fs` must be given it. */
export function systemPath(path: string): string | Buffer {
  if (path.isWellFormed()) return path;
  const parts = path.split(ESCAPED_BYTE);
  return Buffer.concat(
    parts.map((part, at) => Buffer.from(at % 2 ? [part.charCodeAt(0) - ESCAPE_BASE] : Buffer.from(part))),
  );
}
