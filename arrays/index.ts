export {
  ARRAY_KEYS,
  type ArrayDescription,
  aperture,
  customArray,
  type LengthUnit,
  type MicrophoneArray,
} from './array.ts';
export { type DiffuseField, diffuseCoherence } from './coherence.ts';
export { centroid, distanceBetween, dot, type Position, toDegrees, toRadians, translate } from './geometry.ts';
export type { Facing, Hardware, Pattern } from './hardware.ts';
export { isArrayName, namedArray, PRESET_NAMES, type PresetName, presetArray } from './named.ts';
export { gridArray, linearArray, ringArray, sphereArray, spiralArray } from './shapes.ts';
export {
  arrivalDelays,
  type ComplexVector,
  type Direction,
  directionTo,
  SPEED_OF_SOUND,
  steeringVector,
  unitVector,
} from './steering.ts';
