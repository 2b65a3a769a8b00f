/**
 * Computes once for each object.
 * @template {object} K @template V @param {(key: K) => V} compute @returns {(key: K) => V}
 */
export function cached(compute) {
  /** @type {WeakMap<K, V>} */
  const results = new WeakMap();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return /** @type {V} */ (results.get(key));
  };
}
