// A chart over time: stacked areas or lines, with the peaks as a pale band behind them.
import { GUTTER } from "web/time/axis.js";
import { drawBox, drawText } from "web/ui/canvas.js";
import { legend } from "web/ui/controls.js";
import { format, formatMoment } from "web/ui/format.js";
import { highest, roundUp } from "web/ui/numbers.js";
import { colour } from "web/ui/theme.js";

/** @typedef {import("web/time/curves.js").Columns} Columns */
/**
 * @typedef {object} Layer
 * @property {string} label
 * @property {string} colour
 * @property {"area" | "line" | "limit" | "peak"} shape areas are stacked; a line has its own band
 * @property {(scale: import("web/time/axis.js").Scale) => Columns} sample
 */

const HEIGHT = 58;
const TOP = 6;
const BAND_ALPHA = 0.2;

/** Follows the columns as steps, and lifts the pen where they are unknown.
 * @param {CanvasRenderingContext2D} pen @param {Float64Array} values @param {(value: number) => number} y @param {boolean} closed */
function trace(pen, values, y, closed) {
  pen.beginPath();
  values.forEach((value, column) => {
    const x = GUTTER + column;
    if (isNaN(value)) return;
    if (isNaN(values[column - 1])) pen.moveTo(x, y(closed ? 0 : value));
    if (value !== values[column - 1]) pen.lineTo(x, y(value));
    if (value !== values[column + 1]) pen.lineTo(x + 1, y(value));
    if (closed && isNaN(values[column + 1])) pen.lineTo(x + 1, y(0));
  });
}

/** Each layer's upper edge. @param {Layer[]} layers @param {Columns[]} samples */
function edgesOf(layers, samples) {
  /** @type {Float64Array | undefined} */
  let stacked;
  return layers.map(({ shape }, i) => {
    if (shape !== "area") return samples[i].means;
    const below = stacked;
    return (stacked = samples[i].means.map((value, column) =>
      below ? below[column] + (value || 0) : value,
    ));
  });
}

/** @param {CanvasRenderingContext2D} pen @param {Layer[]} layers @param {Columns[]} samples
 * @param {Float64Array[]} edges @param {(value: number) => number} y */
function drawLayers(pen, layers, samples, edges, y) {
  const each = (/** @type {string[]} */ shapes, /** @type {(i: number) => void} */ draw) => {
    for (let i = layers.length - 1; i >= 0; i--) {
      pen.fillStyle = pen.strokeStyle = colour(layers[i].colour);
      if (shapes.includes(layers[i].shape)) draw(i);
    }
  };
  pen.globalAlpha = BAND_ALPHA;
  each(["line", "peak"], (i) => (trace(pen, samples[i].peaks ?? edges[i], y, true), pen.fill()));
  pen.globalAlpha = 1;
  each(["area"], (i) => (trace(pen, edges[i], y, true), pen.fill()));
  pen.lineWidth = 1.25;
  each(["line", "limit"], (i) => (trace(pen, edges[i], y, false), pen.stroke()));
}

/**
 * @param {string} title @param {Unit} unit @param {Layer[]} layers
 * @param {number | null} [top] of the axis; otherwise the data decides
 * @returns {import("web/time/tracks.js").Track}
 */
export function chartTrack(title, unit, layers, top) {
  /** @type {Columns[]} */
  let samples = [];
  return {
    title,
    legend: legend(
      layers.map((layer) => (layer.shape === "peak" ? { ...layer, colour: "peak" } : layer)),
    ),
    height: HEIGHT,
    draw(pen, scale) {
      samples = layers.map((layer) => layer.sample(scale));
      const edges = edgesOf(layers, samples);
      const drawn = layers.map(({ shape }, i) =>
        shape === "area" ? edges[i] : (samples[i].peaks ?? edges[i]),
      );
      const most =
        top ?? roundUp(0.999 * highest(drawn, (values) => highest(values, (value) => value)), unit);
      drawBox(pen, "sunken", GUTTER, TOP, scale.columns, 1);
      drawBox(pen, "line", GUTTER, HEIGHT - 1, scale.columns, 1);
      drawText(pen, format(most, unit), GUTTER - 8, TOP, { align: "right" });
      drawText(pen, "0", GUTTER - 8, HEIGHT - 5, { align: "right" });
      drawLayers(
        pen,
        layers,
        samples,
        edges,
        (value) => HEIGHT - 1 - (HEIGHT - 1 - TOP) * Math.min(1, value / most),
      );
    },
    tip(scale, x) {
      const column = Math.floor(x - GUTTER);
      if (column < 0 || !samples.length) return null;
      return {
        title: formatMoment(scale.time(x), scale.msPerColumn),
        rows: layers.map(({ label, colour: ink, shape }, i) => {
          const [mean, peak] = [samples[i].means, samples[i].peaks].map((values) =>
            format(values?.[column], unit),
          );
          if (shape === "peak") return peak !== mean && [label, peak];
          return [
            label,
            shape === "line" && samples[i].peaks && peak !== mean ? `${mean}, peak ${peak}` : mean,
            ink,
          ];
        }),
      };
    },
  };
}
