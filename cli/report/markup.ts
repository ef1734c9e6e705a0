/** HTML or SVG that is ready to be written. Any other value that enters a page is text. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Part = Markup | string | number | undefined | false | readonly Part[];

/** A template that escapes all that is put into it, except other markup. */
export function markup(literals: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(String.raw({ raw: literals }, ...parts.map(toSource)));
}

/** Drops control characters, which a file name may hold but XML may not. */
function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

export function dataUrl(mediaType: string, bytes: Uint8Array): string {
  return `data:${mediaType};base64,${Buffer.from(bytes).toString('base64')}`;
}

function toSource(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (Array.isArray(part)) return part.map(toSource).join('');
  if (part === undefined || part === false) return '';
  return printable(String(part)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
