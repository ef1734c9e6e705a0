import manifest from '../../package.json' with { type: 'json' };

/** How many of a file's first bytes tell its kind, and whether Rahmonic wrote it. */
export const SIGNATURE_BYTES = 256;

/** The software tag of the audio files that Rahmonic writes. */
export const SOFTWARE = `Rahmonic ${manifest.version}`;

/** How each kind of recording begins. The names are ffmpeg's, but for the ID3 tag. */
const SIGNATURES = {
  wav: /^(RIFF|RF64|BW64)....WAVE/s,
  aiff: /^FORM....AIF[FC]/s,
  flac: /^fLaC/,
  id3: /^ID3/,
  mov: /^\0...(ftyp|moov|mdat|wide|free)/s,
  mp3: /^\xff[\xe2\xe3\xf2-\xf5\xfa-\xfd][^\xf0-\xff]/,
  aac: /^\xff[\xf0\xf1\xf8\xf9][^\xc0-\xff]/,
  ogg: /^OggS/,
  matroska: /^.E\xdf\xa3/s,
  asf: /^0&\xb2u/,
  avi: /^RIFF....AVI /s,
  caf: /^caff/,
  amr: /^#!AMR/,
  au: /^\.snd/,
  w64: /^riff\.\x91/,
  wv: /^wvpk/,
  ape: /^MAC [\x80-\xff]/,
  nistsphere: /^NIST_1A/,
  mxf: /^..\+4....\r/s,
  mpegts: /^(....)?G[@-_].{186}(....)?G/s,
};

/** A kind of file that holds sound. */
export type RecordingKind = keyof typeof SIGNATURES;

/** Tells a file's kind from its first bytes, whatever its name. */
export function kindOf(start: Uint8Array): RecordingKind | undefined {
  const text = String.fromCharCode(...start);
  return (Object.keys(SIGNATURES) as RecordingKind[]).find((kind) => SIGNATURES[kind].test(text));
}

/** Whether these first bytes hold any release's software tag. Editors that keep a tag add their own name to it. */
export function isOwnAudio(start: Uint8Array): boolean {
  return /(ISFT....|ENCODER=)Rahmonic \d[\w.+-]*(?![ -~])/is.test(String.fromCharCode(...start));
}
