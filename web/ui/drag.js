const CLICK_PIXELS = 4;

/**
 * Tells drags from clicks. Positions are within the element.
 * @typedef {{x: number, y: number}} Point
 * @param {HTMLElement} element
 * @param {(start: Point, event: PointerEvent) => {move: (to: Point) => void, end?: (to: Point) => void}} begin
 * @param {(at: Point) => void} [click]
 */
export function onDrag(element, begin, click) {
  const pointOf = (/** @type {PointerEvent} */ event) => {
    const { left, top } = element.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  element.addEventListener("pointerdown", (down) => {
    if (down.button) return;
    const start = pointOf(down);
    const listening = new AbortController();
    /** @type {ReturnType<typeof begin> | undefined} */
    let drag;
    element.setPointerCapture(down.pointerId);
    element.addEventListener(
      "pointermove",
      (event) => {
        const to = pointOf(event);
        if (Math.hypot(to.x - start.x, to.y - start.y) > CLICK_PIXELS) drag ??= begin(start, down);
        drag?.move(to);
      },
      listening,
    );
    element.addEventListener(
      "pointercancel",
      () => (listening.abort(), drag?.end?.(start)),
      listening,
    );
    element.addEventListener(
      "pointerup",
      (event) => {
        listening.abort();
        if (drag) drag.end?.(pointOf(event));
        else click?.(start);
      },
      listening,
    );
  });
}

/** Ctrl with the wheel, which is also how a pinch arrives. The plain wheel scrolls the page.
 * @param {HTMLElement} element @param {(factor: number, event: WheelEvent) => void} zoom */
export function onWheelZoom(element, zoom) {
  element.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(2 ** Math.max(-0.5, Math.min(0.5, event.deltaY / 100)), event);
    },
    { passive: false },
  );
}
