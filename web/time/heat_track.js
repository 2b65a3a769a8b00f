// One row for each node. Among many, those that differ most from the rest come first, and larger.
import { GUTTER, Scale } from "web/time/axis.js";
import { sampleCurve } from "web/time/curves.js";
import { drawText } from "web/ui/canvas.js";
import { format, formatMoment, shortHost } from "web/ui/format.js";
import { highest, median, roundUp, sum } from "web/ui/numbers.js";
import { Raster, heatPixels } from "web/ui/raster.js";
import { get, go } from "web/ui/state.js";
import { rampLegend } from "web/ui/theme.js";

const ROW_HEIGHT = 16;
const MAX_NAMED_ROWS = 24;
const ODD_ROWS = 6;
const REST_HEIGHT = 300;
const THIN_CELL_WIDTH = 5;
const COMPARED_COLUMNS = 120;

/** By distance from the median node, over the whole run, so that zooming keeps the order.
 * @param {Run} run @param {ClusterNode[]} nodes @param {(node: ClusterNode, scale: Scale) => Float64Array} sample */
function oddestFirst(run, nodes, sample) {
  const scale = new Scale({ start: 0, end: run.duration }, GUTTER + COMPARED_COLUMNS);
  const rows = nodes.map((node) => ({
    node,
    values: sample(node, scale).map((value) => value || 0),
  }));
  const medians = rows[0].values.map((_, column) =>
    median(rows.map(({ values }) => values[column])),
  );
  return rows
    .map(({ node, values }) => ({
      node,
      distance: sum(
        values.map((value, i) => (value - medians[i]) ** 2),
        (square) => square,
      ),
    }))
    .sort((a, b) => b.distance - a.distance)
    .map(({ node }) => node);
}

/** @param {ClusterNode[]} nodes */
function layOut(nodes) {
  const named = nodes.length > MAX_NAMED_ROWS ? ODD_ROWS : nodes.length;
  const fit = REST_HEIGHT / (nodes.length - named);
  const thin = fit < 1 ? fit : Math.min(4, Math.floor(fit));
  return nodes.map((node, i) =>
    i < named
      ? { node, isNamed: true, top: i * ROW_HEIGHT, height: ROW_HEIGHT - 1 }
      : { node, isNamed: false, top: named * ROW_HEIGHT + 4 + (i - named) * thin, height: thin },
  );
}

/** @param {Run} run @param {Cluster} cluster @param {string} metric @param {string} label @returns {import("web/time/tracks.js").Track} */
export function heatTrack(run, { nodes, metrics }, metric, label) {
  const { unit } = metrics[metric];
  const figure = get("peaks") ? "peaks" : "means";
  const sample = (/** @type {ClusterNode} */ node, /** @type {Scale} */ scale) =>
    sampleCurve(node, metric, scale)[figure];
  const rows = layOut(nodes.length > MAX_NAMED_ROWS ? oddestFirst(run, nodes, sample) : nodes);
  const height = Math.ceil(highest(rows, (row) => row.top + row.height));
  const highestOf = (/** @type {ClusterNode} */ { curves: { [metric]: curve } }) =>
    curve ? curve.step * highest(curve[figure] ?? curve.means, (level) => level) : 0;
  const most = unit === "percent" ? 100 : roundUp(highest(nodes, highestOf), unit);
  const rowAt = (/** @type {number} */ y) => rows.findLast((row) => row.top <= y) ?? rows[0];
  return {
    title: `${label} by node${nodes.length > MAX_NAMED_ROWS ? ", most unusual first" : ""}`,
    legend: rampLegend("0", format(most, unit)),
    height,
    draw(pen, scale) {
      const [raster, pixel] = [new Raster(scale.columns, height), heatPixels()];
      const coarse = new Scale(scale, GUTTER + scale.columns / THIN_CELL_WIDTH);
      for (const [i, { node, isNamed, top, height: tall }] of rows.entries()) {
        // Where nodes share a line of pixels, the odder one has it.
        if (Math.floor(top) === Math.floor(rows[i - 1]?.top)) continue;
        const values = sample(node, isNamed ? scale : coarse);
        const cell = scale.columns / values.length;
        for (let x = 0; x < values.length; x++) {
          if (!isNaN(values[x]))
            raster.fill(pixel(values[x] / most), x * cell, top, (x + 1) * cell, top + tall);
        }
        const ink = node.name === get("node") ? "accent" : "muted";
        if (isNamed)
          drawText(pen, shortHost(node.name, 17), 0, top + ROW_HEIGHT / 2, {
            room: GUTTER - 8,
            ink,
          });
      }
      raster.draw(pen, GUTTER, 0);
      if (nodes.length > MAX_NAMED_ROWS)
        drawText(pen, `${nodes.length - ODD_ROWS} more`, 0, rows[ODD_ROWS].top + 8);
    },
    tip(scale, x, y) {
      const { node } = rowAt(y);
      const value = sample(node, scale)[Math.floor(x - GUTTER)];
      return {
        title: node.name,
        rows: [
          x >= GUTTER && [
            `At ${formatMoment(scale.time(x), scale.msPerColumn)}`,
            format(value, unit),
          ],
        ],
      };
    },
    click: (_scale, _x, y) =>
      go({ node: rowAt(y).node.name === get("node") ? null : rowAt(y).node.name }),
  };
}
