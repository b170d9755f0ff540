// Resizing the panes, by dragging the bar at their left or with the arrows. Widths are percentages of the page's.

const KEY = "desk-panes";
const [NARROWEST, WIDEST, BOTH_AT_MOST, STEP] = [12, 60, 80, 2];
const USUAL = { findings: 26, review: 26 };

/** @type {Record<string, number>} */
const widths = { ...USUAL, ...remembered() };

function remembered() {
  try {
    return JSON.parse(localStorage.getItem(KEY) ?? "{}");
  } catch {
    return {};
  }
}

export function showPanes() {
  for (const [pane, width] of Object.entries(widths)) {
    document.documentElement.style.setProperty(`--${pane}-width`, `${width}%`);
    document.querySelector(`[data-pane="${pane}"]`)?.setAttribute("aria-valuenow", String(Math.round(width)));
  }
}

/**
 * @param {string} pane
 * @param {number} width
 */
function resize(pane, width) {
  const other = widths[pane === "review" ? "findings" : "review"];
  widths[pane] = Math.max(NARROWEST, Math.min(width, WIDEST, BOTH_AT_MOST - other));
  showPanes();
  try {
    localStorage.setItem(KEY, JSON.stringify(widths));
  } catch {
    // The widths then last for as long as the page does.
  }
}

/** @param {PointerEvent} start */
export function onPointerDown(start) {
  const splitter = /** @type {HTMLElement} */ (start.target);
  const pane = splitter.dataset.pane;
  if (!pane) return;
  const [width, whole] = [widths[pane], document.documentElement.clientWidth];
  splitter.setPointerCapture(start.pointerId);
  splitter.onpointermove = (move) => resize(pane, width + (100 * (start.clientX - move.clientX)) / whole);
  splitter.addEventListener("lostpointercapture", () => (splitter.onpointermove = null), { once: true });
  start.preventDefault();
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key resized a pane
 */
export function onKeyInSplitter(event) {
  const pane = /** @type {HTMLElement} */ (event.target).dataset.pane;
  const step = { ArrowLeft: STEP, ArrowRight: -STEP }[event.key];
  if (pane && step) resize(pane, widths[pane] + step);
  return Boolean(pane && step);
}
