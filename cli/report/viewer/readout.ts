import { doubtAt, type ViewerData } from './data.ts';
import { frameAt, intervalAt } from './search.ts';

/** The time, each track's pitch and each tier's label there. A point counts if it is within `reach` seconds. */
export function describeTime(
  { startSeconds, sounds, reference, tiers }: ViewerData,
  time: number,
  reach: number,
): string[] {
  const tracks = sounds.filter(({ track }) => track.time.length > 0).map(({ name, track }) => ({ name, track }));
  if (tracks.length === 1) tracks[0].name = 'pitch';
  if (reference) tracks.push({ name: 'true', track: reference });
  const pitches = tracks.flatMap(({ name, track }) => {
    const frame = frameAt(track, time);
    if (frame === undefined) return [];
    const sure = track.confidence ? ` (${Math.round(100 * (1 - doubtAt(track, frame)))} % sure)` : '';
    if (track.f0[frame] > 0) return `${name} ${track.f0[frame].toFixed(1)} Hz${sure}`;
    return name === 'pitch' ? `unvoiced${sure}` : [];
  });
  const labels = tiers.flatMap((tier) => {
    const label = intervalAt(tier, time, reach)?.label;
    return label === undefined ? [] : label === tier.name ? label : `${tier.name}: ${label}`;
  });
  return [`${(startSeconds + time).toFixed(3)} s`, ...pitches, ...labels];
}
