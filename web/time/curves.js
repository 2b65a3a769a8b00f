// Values over time, reduced to one mean and one peak for each column of pixels.
import { cached } from "web/ui/cache.js";

/** @typedef {import("web/time/axis.js").Scale} Scale */
/** @typedef {{means: Float64Array, peaks?: Float64Array}} Columns NaN is unknown */

/** For each point its start, and then its end. */
const edgesOf = cached((/** @type {CurveSet} */ set) => {
  let time = 0;
  return set.times.map((step) => (time += step));
});

/**
 * Adds `value`, times the share of each column that the period covers.
 * @param {Float64Array} sums @param {Scale} scale @param {number} start @param {number} end @param {number} value
 */
export function spread(sums, scale, start, end, value) {
  const from = Math.max(0, scale.column(start));
  const to = Math.min(sums.length, scale.column(end));
  for (let column = Math.floor(from); column < to; column++) {
    sums[column] += value * (Math.min(to, column + 1) - Math.max(from, column));
  }
}

/** @param {CurveSet} set @param {string} name @param {Scale} scale @returns {Required<Columns>} */
export function sampleCurve(set, name, scale) {
  const { step = 0, means = [], peaks = means } = set.curves[name] ?? {};
  const edges = edgesOf(set);
  const [sums, cover, tops] = [0, 1, 2].map(() => new Float64Array(scale.columns));
  for (let point = 0; point < means.length; point++) {
    const mean = means[point];
    const from = Math.max(0, scale.column(edges[2 * point]));
    const to = Math.min(scale.columns, scale.column(edges[2 * point + 1]));
    if (mean == null) continue;
    for (let column = Math.floor(from); column < to; column++) {
      const share = Math.min(to, column + 1) - Math.max(from, column);
      sums[column] += mean * step * share;
      cover[column] += share;
      tops[column] = Math.max(tops[column], (peaks[point] ?? 0) * step);
    }
  }
  for (let column = 0; column < sums.length; column++) {
    sums[column] /= cover[column];
    if (!cover[column]) tops[column] = NaN;
  }
  return { means: sums, peaks: tops };
}

/** The mean and the peak within a period, or nulls. @param {CurveSet} set @param {string} name @param {Period} period */
export function summarise(set, name, period) {
  const { step = 0, means = [], peaks = means } = set.curves[name] ?? {};
  const edges = edgesOf(set);
  let [total, cover, peak] = [0, 0, 0];
  means.forEach((mean, point) => {
    const overlap =
      Math.min(period.end, edges[2 * point + 1]) - Math.max(period.start, edges[2 * point]);
    if (mean == null || overlap <= 0) return;
    total += mean * overlap;
    cover += overlap;
    peak = Math.max(peak, peaks[point] ?? 0);
  });
  return cover ? { mean: (total * step) / cover, peak: peak * step } : { mean: null, peak: null };
}
