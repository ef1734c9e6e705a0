import { simulate } from '../../sim/scene/simulate.ts';
import { aboutFile } from '../../src/node/errors.ts';
import { loadScene, type NamedScene } from './read-scene.ts';
import { type Order, writeResults } from './results.ts';

export interface Item extends Order {
  scenePath: string;
  scene: NamedScene;
}

/** Renders one scene into its folder, on whichever thread, and gives the warnings. `around` wraps the long part. */
export async function renderItem(item: Item, around = <Result>(work: () => Result) => work()): Promise<string[]> {
  const warnings: string[] = [];
  const scene = await loadScene(item.scene, item.scenePath, (message) => void warnings.push(message));
  const simulation = await aboutFile(item.scenePath, () => around(() => simulate(scene)));
  await writeResults(scene, simulation, item);
  simulation.talkers.forEach(({ pitchSource }, index) => {
    if (pitchSource !== 'tracked' || item.only?.includes('pitch') === false) return;
    warnings.push(
      `talkers[${index}] has no labels, so its pitch is the track of the clean speech, which is an estimate.`,
    );
  });
  return warnings;
}
