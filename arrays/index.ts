export { type ArrayDescription, aperture, customArray, type LengthUnit, type MicrophoneArray } from './array.js';
export { type DiffuseField, diffuseCoherence } from './coherence.js';
export { centroid, distanceBetween, dot, type Position, toDegrees, toRadians, translate } from './geometry.js';
export { isArrayName, namedArray, PRESET_NAMES, type PresetName, presetArray } from './named.js';
export { gridArray, linearArray, ringArray, spiralArray } from './shapes.js';
export {
  arrivalDelays,
  type ComplexVector,
  type Direction,
  directionTo,
  SPEED_OF_SOUND,
  steeringVector,
  unitVector,
} from './steering.js';
