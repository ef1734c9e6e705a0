/** A switch that ignores brief evidence: it changes only after enough cells in a row have called for it. */
export class Latch {
  isOn = false;
  /** The run that made the last change. */
  evidenceCells = 0;
  private run = 0;

  /** `isSeen` is this cell's evidence, and `cells` the run that a change needs. */
  update(isSeen: boolean, cells: number): void {
    this.run = isSeen === this.isOn ? 0 : this.run + 1;
    if (this.run < cells) return;
    this.isOn = isSeen;
    this.evidenceCells = this.run;
    this.run = 0;
  }
}
