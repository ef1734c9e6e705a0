import { DOMParser } from 'linkedom';
import { customArray, type MicrophoneArray } from '../../arrays/index.ts';
import { parseNumber } from './table.ts';

/** Reads Acoular's XML: a `MicArray` with one `pos` a channel, in metres. */
export function parseArrayXml(text: string): MicrophoneArray {
  const elements: Element[] = [...new DOMParser().parseFromString(text, 'text/xml').querySelectorAll('*')];
  const named = (name: string) => elements.filter((element) => element.localName.toLowerCase() === name);
  const [root, ...others] = named('micarray');
  if (!root || others.length > 0) throw new Error("Expected Acoular's XML, with one MicArray element.");
  if (!/<\/MicArray\s*>/i.test(text)) throw new Error('The MicArray element is not closed; the file may be cut off.');
  const microphones = named('pos').map((position, index) =>
    ['x', 'y', 'z'].map((axis) => {
      const value = parseNumber(attribute(position, axis) ?? (axis === 'z' ? '0' : ''));
      if (Number.isNaN(value)) throw new Error(`Microphone ${index} needs a number in its attribute ${axis}.`);
      return value;
    }),
  );
  return customArray({ name: attribute(root, 'name'), microphones });
}

function attribute(element: Element, name: string): string | undefined {
  return [...element.attributes].find((found) => found.name.toLowerCase() === name)?.value;
}
