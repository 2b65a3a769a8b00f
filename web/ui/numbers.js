/** @template T @param {Iterable<T>} items @param {(item: T) => number | null} value */
export function sum(items, value) {
  let total = 0;
  for (const item of items) total += value(item) ?? 0;
  return total;
}

/** Never below zero. @template T @param {Iterable<T>} items @param {(item: T) => number | null} value */
export function highest(items, value) {
  let most = 0;
  for (const item of items) most = Math.max(most, value(item) || 0);
  return most;
}

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** The least round figure that is at least `value`. @param {number} value @param {Unit} unit @returns {number} */
export function roundUp(value, unit) {
  if (!(value > 0)) return 1;
  if (unit.startsWith("bytes") && value > 1024) return 1024 * roundUp(value / 1024, unit);
  if (unit.startsWith("bytes") && value > 800) return 1024;
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 1.5, 2, 3, 4, 6, 8].find((factor) => factor * power >= value) ?? 10);
}

/** @template T, K @param {Iterable<T>} items @param {(item: T) => K} keyOf */
export function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
