import { drawBox, drawText } from "web/ui/canvas.js";
import { formatMoment } from "web/ui/format.js";

/** Room on the left of every track, for its labels. */
export const GUTTER = 112;

const TICK_PIXELS = 96;
const STEPS_MS = [
  ...[1, 10, 100].flatMap((power) => [power, 2 * power, 5 * power]),
  ...[1e3, 60e3].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12, 24].map((hours) => hours * 3600e3),
];

/** Maps a period to the pixels right of the gutter. Its columns count from the gutter. */
export class Scale {
  /** @param {Period} period @param {number} canvasWidth */
  constructor({ start, end }, canvasWidth) {
    this.start = start;
    this.end = end;
    this.columns = Math.max(1, Math.floor(canvasWidth - GUTTER));
    this.msPerColumn = Math.max(end - start, 1) / this.columns;
  }

  /** @param {number} ms */
  column(ms) {
    return (ms - this.start) / this.msPerColumn;
  }

  /** Never outside the plot. @param {number} ms */
  x(ms) {
    return GUTTER + Math.max(0, Math.min(this.columns, this.column(ms)));
  }

  /** @param {number} x */
  time(x) {
    return this.start + (x - GUTTER) * this.msPerColumn;
  }

  ticks() {
    const least = TICK_PIXELS * this.msPerColumn;
    const step = STEPS_MS.find((ms) => ms >= least) ?? Math.ceil(least / 86400e3) * 86400e3;
    const ticks = [];
    for (let i = Math.ceil(this.start / step); i * step <= this.end; i++) {
      ticks.push({ x: Math.round(this.x(i * step)), label: formatMoment(i * step, step) });
    }
    return ticks;
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {number} y */
export function drawTickLabels(pen, scale, y) {
  for (const { x, label } of scale.ticks()) {
    drawBox(pen, "rest", x, y - 6, 1, 14);
    if (x + 4 + pen.measureText(label).width < GUTTER + scale.columns)
      drawText(pen, label, x + 4, y);
  }
}
