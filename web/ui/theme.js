// The theme follows the system unless the reader chose one. Colours are named as in theme.css.
import { h } from "web/ui/dom.js";
import { clamp } from "web/ui/numbers.js";
import { get, onChange, set } from "web/ui/state.js";

const SERIES_COUNT = 8;
const HEAT_STOPS = [0, 1, 2, 3, 4].map((stop) => `heat-${stop}`);

const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
/** @type {Map<string, string>} */
const values = new Map();

function apply() {
  root.dataset.theme = get("theme") ?? (systemIsDark.matches ? "dark" : "light");
  values.clear();
  for (const canvas of document.querySelectorAll("canvas"))
    canvas.dispatchEvent(new Event("stale"));
}

apply();
onChange(root, ["theme"], apply);
systemIsDark.addEventListener("change", apply);

export function themeButton() {
  const onclick = () => set({ theme: root.dataset.theme === "dark" ? "light" : "dark" });
  return h(
    "button",
    { class: "button", "aria-label": "Switch theme", title: "Switch theme", onclick },
    "◐",
  );
}

/** The value of a CSS variable, for canvases. @param {string} name */
export function colour(name) {
  const value = values.get(name) ?? getComputedStyle(root).getPropertyValue(`--${name}`).trim();
  values.set(name, value);
  return value;
}

/** @param {number} index */
export const seriesColour = (index) => `series-${index % SERIES_COUNT}`;

/** @param {string} from @param {string} to @param {number} share of `to` @returns {string} #rrggbb */
export function blend(from, to, share) {
  const channel = (/** @type {number} */ at) => {
    const [a, b] = [from, to].map((name) => parseInt(colour(name).slice(at, at + 2), 16));
    return Math.round(a + (b - a) * share)
      .toString(16)
      .padStart(2, "0");
  };
  return `#${channel(1)}${channel(3)}${channel(5)}`;
}

/** @param {number} share from 0 to 1 */
export function heatColour(share) {
  const position = clamp(share, 0, 1) * (HEAT_STOPS.length - 1);
  const stop = Math.min(Math.floor(position), HEAT_STOPS.length - 2);
  return blend(HEAT_STOPS[stop], HEAT_STOPS[stop + 1], position - stop);
}

/** @param {string} low @param {string} high @param {string[]} stops */
export function rampLegend(low, high, stops = HEAT_STOPS) {
  const style = `background: linear-gradient(to right, ${stops.map((stop) => `var(--${stop})`)})`;
  return h("span", { class: "hint" }, low, h("span", { class: "ramp", style }), high);
}
