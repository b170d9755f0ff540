// The keyboard. A control names its own key in `data-key`, and a list that a key steps through in `data-cycle`.

import { cancel, send } from "./commands.js";
import { openComposer } from "./composer.js";
import { visit } from "./page.js";
import { fieldsOf, given, inTurn, isIdle, tell } from "./turns.js";

const SHORTCUTS = "123456789cdefhijkrstu/?";
/** Whoever types words where there is no field gives no commands, until they stop for this long. */
const PAUSE_MS = 1000;
/** @type {Record<string, number | undefined>} */
const STEPS = { ArrowUp: -1, ArrowDown: 1, PageUp: -20, PageDown: 20, Home: -Infinity, End: Infinity };

let pausedUntil = 0;

export function pauseShortcuts() {
  pausedUntil = performance.now() + PAUSE_MS;
}

export function resumeShortcuts() {
  pausedUntil = 0;
}

/** @param {string} key */
const controlOf = (key) => /** @type {HTMLElement | null} */ (document.querySelector(`[data-key="${key}"]`));

/** @param {string} key */
function nextInCycle(key) {
  const links = Array.from(document.querySelectorAll(`[data-cycle="${key}"] > a`));
  return links[(links.findIndex((link) => link.hasAttribute("aria-current")) + 1) % links.length];
}

/**
 * @param {string} key
 * @param {number} time
 */
async function press(key, time) {
  const control = controlOf(key) ?? nextInCycle(key);
  if (control instanceof HTMLAnchorElement) {
    control.scrollIntoView({ block: "nearest" });
    await visit(control.href);
    tell("");
  } else if (control instanceof HTMLButtonElement && control.form) await send(fieldsOf(control.form, control), time);
  else if (control instanceof HTMLElement) control.click();
}

/** The first line that is in sight, or else whatever the pane shows. */
function focusFiles() {
  const pane = /** @type {HTMLElement | null} */ (document.querySelector(".shown"));
  const top = pane?.getBoundingClientRect().top ?? 0;
  const block = Array.from(document.querySelectorAll(".block")).find((block) => block.getBoundingClientRect().bottom > top + 20);
  const lines = Array.from(block?.querySelectorAll("button[data-line]") ?? []);
  /** @type {HTMLElement | null} */ (lines.find((line) => line.getBoundingClientRect().top >= top) ?? pane)?.focus();
}

/**
 * A key that leads to a field acts at once, so that the letters after it are typed there.
 * @param {string} key
 * @param {KeyboardEvent} event
 */
function onShortcut(key, event) {
  const [target, control] = [/** @type {HTMLElement} */ (event.target), controlOf(key)];
  // A key that is held down may leaf through students, but not score them.
  if (event.repeat && !("jk".includes(key) && isIdle())) return;
  if (key === "f") focusFiles();
  else if (key === "c" && control) openComposer(target.dataset.line ? target : control);
  else if (control?.hasAttribute("data-focus")) control.focus();
  else inTurn(() => press(key, event.timeStamp));
}

/**
 * @param {KeyboardEvent} event
 * @param {NodeListOf<HTMLElement>} among
 */
function moveFocus(event, among) {
  const [step, all] = [STEPS[event.key], Array.from(among)];
  if (!step) return false;
  const place = all.indexOf(/** @type {HTMLElement} */ (event.target)) + step;
  all[Math.max(0, Math.min(all.length - 1, place))].focus();
  return true;
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLFormElement} form
 * @returns {boolean} whether the key was the desk's
 */
function onKeyInForm(event, form) {
  const [target, text] = [/** @type {HTMLElement} */ (event.target), form.querySelector("textarea")];
  const offers = /** @type {HTMLElement | null} */ (form.querySelector(".suggestions"));
  const leavesText = target === text && event.key === "ArrowDown" && text.selectionStart === text.value.length;
  if (event.key === "Escape") cancel(form);
  else if (event.key === "Enter" && target === text && !event.shiftKey) form.requestSubmit();
  else if (offers?.contains(target) || (leavesText && offers?.dataset.typed === text.value)) {
    return moveFocus(event, form.querySelectorAll("textarea, .suggestions button"));
  } else return false;
  return true;
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key was the desk's
 */
export function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const form = /** @type {HTMLFormElement | null} */ (target.closest("form[data-draft]"));
  if (form) return onKeyInForm(event, form);
  if (target.matches("input, textarea, select")) {
    if (event.key === "Escape") document.querySelector("h1")?.focus();
    return false;
  }
  if (target.dataset.line && moveFocus(event, document.querySelectorAll("[data-line]"))) return true;
  if (event.ctrlKey || event.metaKey) {
    const key = { z: event.shiftKey ? "r" : "u", y: "r" }[event.key.toLowerCase()];
    if (key) onShortcut(key, event);
    return Boolean(key);
  }
  if (event.key === "Escape" || event.key === "Tab") resumeShortcuts();
  if (event.key.length > 1 || event.altKey) return false;

  const [isShortcut, isPaused] = [SHORTCUTS.includes(event.key), performance.now() < pausedUntil];
  if (isPaused || (!isShortcut && event.key !== " ")) pauseShortcuts();
  if (isPaused && isShortcut) tell(given("paused"), true);
  else if (isShortcut) onShortcut(event.key, event);
  // Among words, a space must not press the button that has the focus.
  return isShortcut || isPaused;
}
