import { h } from "web/ui/dom.js";
import { onChange } from "web/ui/state.js";
import { colour } from "web/ui/theme.js";

/** @typedef {CanvasRenderingContext2D} Pen */

const MAX_PIXELS_HIGH = 16000;

/**
 * A canvas as wide as its parent, drawn anew when its size, the theme or one of the keys changes.
 * @param {string} label for screen readers
 * @param {string[]} keys
 * @param {(width: number) => number} measure gives the height
 * @param {(pen: Pen, width: number, height: number) => void} draw
 */
export function canvas(label, keys, measure, draw) {
  const element = h("canvas", { role: "img", "aria-label": label, style: "height: 0" });
  let frame = 0;
  let drawnWidth = 0;
  function paint() {
    const width = (drawnWidth = element.clientWidth);
    const pen = element.getContext("2d");
    frame = 0;
    if (!width || !pen) return;
    const height = measure(width);
    const ratio = Math.min(devicePixelRatio, MAX_PIXELS_HIGH / height);
    element.style.height = `${height}px`;
    element.width = Math.round(width * ratio);
    element.height = Math.round(height * ratio);
    pen.scale(ratio, ratio);
    pen.font = `11px ${colour("font")}`;
    pen.textBaseline = "middle";
    draw(pen, width, height);
  }
  const redraw = () => void (frame ||= requestAnimationFrame(paint));
  // The first drawing precedes the browser's, so that content made anew does not flicker.
  queueMicrotask(paint);
  new ResizeObserver(() => element.clientWidth !== drawnWidth && redraw()).observe(element);
  element.addEventListener("stale", redraw);
  onChange(element, keys, redraw);
  return element;
}

/**
 * Draws text, cut to fit `room`.
 * @param {Pen} pen @param {string} text @param {number} x @param {number} y
 * @param {{room?: number, align?: CanvasTextAlign, ink?: string}} options
 */
export function drawText(pen, text, x, y, { room = Infinity, align = "left", ink = "muted" } = {}) {
  const width = pen.measureText(text).width;
  const fits = Math.floor((text.length * room) / width) - 2;
  if (width > room && fits < 2) return;
  pen.fillStyle = colour(ink);
  pen.textAlign = align;
  pen.fillText(width > room ? `${text.slice(0, fits)}…` : text, x, y, Math.min(room, width + 1));
}

/** @param {Pen} pen @param {string} ink @param {number} x @param {number} y @param {number} width @param {number} height */
export function drawBox(pen, ink, x, y, width, height) {
  pen.fillStyle = colour(ink);
  pen.fillRect(x, y, width, height);
}
