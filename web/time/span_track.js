// Named periods, such as jobs and stages, packed into as few rows as they need.
import { overlaps } from "web/time/range.js";
import { drawBox, drawText } from "web/ui/canvas.js";

/**
 * @template {Period} T
 * @typedef {object} SpanLook
 * @property {(item: T) => string} label
 * @property {(item: T) => string} colour
 * @property {(item: T) => import("web/ui/tooltip.js").Tip} tip
 * @property {(item: T) => void} click
 * @property {(item: T) => boolean} [isFaint]
 */

const ROW_HEIGHT = 19;
const MAX_HEIGHT = 112;
const MAX_ROWS = 44;

/** @template {Period} T @param {T[]} items */
function packed(items) {
  /** @type {number[]} */
  const ends = [];
  const spans = items
    .toSorted((a, b) => a.start - b.start)
    .map((item) => {
      let row = ends.findIndex((end) => end <= item.start);
      if (row < 0) row = ends.length < MAX_ROWS ? ends.length : ends.indexOf(Math.min(...ends));
      ends[row] = item.end;
      return { item, row };
    });
  return { spans, rowCount: ends.length };
}

/**
 * @template {Period} T @param {string} title @param {T[]} items @param {SpanLook<T>} look
 * @returns {import("web/time/tracks.js").Track | null}
 */
export function spanTrack(title, items, look) {
  if (!items.length) return null;
  const { spans, rowCount } = packed(items);
  const pitch = Math.min(rowCount > 3 ? 15 : ROW_HEIGHT, Math.floor(MAX_HEIGHT / rowCount));
  /** @param {import("web/time/axis.js").Scale} scale @param {number} x @param {number} y */
  const itemAt = (scale, x, y) => {
    const near = { start: scale.time(x - 1), end: scale.time(x + 1) };
    return spans.find(
      ({ item, row }) =>
        row === Math.floor(y / pitch) && overlaps(item, near) && overlaps(near, scale),
    )?.item;
  };
  return {
    title,
    isNamedInGutter: true,
    height: pitch * rowCount,
    draw(pen, scale) {
      for (const { item, row } of spans) {
        if (!overlaps(item, scale)) continue;
        const [x, y] = [Math.min(scale.x(item.start), scale.x(scale.end) - 1), row * pitch];
        const width = Math.max(1, scale.x(item.end) - x - 1);
        const strength = look.isFaint?.(item) ? 0.35 : 1;
        const isLabelled = width > 24 && pitch > 13;
        pen.globalAlpha = strength * (width > 3 ? 0.3 : 0.8);
        drawBox(pen, look.colour(item), x, y, width, pitch - 1);
        pen.globalAlpha = strength;
        if (width > 3) drawBox(pen, look.colour(item), x, y, 2, pitch - 1);
        if (isLabelled)
          drawText(pen, look.label(item), x + 6, y + pitch / 2, { room: width - 8, ink: "text" });
      }
    },
    tip(scale, x, y) {
      const item = itemAt(scale, x, y);
      return item ? look.tip(item) : null;
    },
    click(scale, x, y) {
      const item = itemAt(scale, x, y);
      if (item) look.click(item);
    },
  };
}
