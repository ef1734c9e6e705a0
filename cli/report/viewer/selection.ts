import type WaveSurfer from 'wavesurfer.js';
import Regions from 'wavesurfer.js/plugins/regions';
import type { Stretch, ViewerData } from './data.ts';

/** Only its edges can be dragged. The page's style lets the pointer through the rest, so a drag there selects anew. */
const LOOK = { color: '#56b4e92c', drag: false };

/** The one selected stretch, which can be dragged out, typed into two fields, or set. */
export class Selection {
  private readonly regions = Regions.create();
  private readonly duration: number;
  private readonly showTimes: () => void;

  constructor(surfer: WaveSurfer, { startSeconds, duration }: ViewerData, fields: HTMLInputElement[]) {
    const { regions } = this;
    this.duration = duration;
    this.showTimes = () => {
      const { stretch } = this;
      const times = stretch ? [stretch.start, stretch.end].map((time) => (startSeconds + time).toFixed(3)) : ['', ''];
      for (const [place, field] of fields.entries()) field.value = times[place];
    };
    surfer.registerPlugin(regions);
    regions.enableDragSelection({ ...LOOK, id: 'dragged' });
    // The plugin starts a dragged region 5 pixels wide, so that its end would stay that far ahead of the pointer.
    regions.on('region-initialized', (region) => {
      if (region.id === 'dragged') region.setOptions({ end: region.start + 1e-6 });
    });
    regions.on('region-created', (region) => {
      for (const other of regions.getRegions().filter((other) => other !== region)) other.remove();
      this.showTimes();
    });
    regions.on('region-update', this.showTimes);
    for (const field of fields) {
      field.onchange = () => {
        const [start, end] = fields.map(({ valueAsNumber }) => valueAsNumber - startSeconds);
        if (start < end) this.set(start, end);
      };
    }
  }

  get stretch(): Stretch | undefined {
    return this.regions.getRegions().at(-1);
  }

  /** Between two times in either order. With none between them, nothing is selected. */
  set(a = 0, b = 0): void {
    const [start, end] = [Math.max(0, Math.min(a, b)), Math.min(this.duration, Math.max(a, b))];
    this.regions.clearRegions();
    if (start < end) this.regions.addRegion({ start, end, ...LOOK });
    this.showTimes();
  }
}
