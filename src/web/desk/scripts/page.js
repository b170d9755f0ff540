// Showing a page, and keeping it up to date. The server renders all of it, and every change arrives this one way.

import { followLines, showDrafts } from "./composer.js";
import { controlsOf, draftAt, draftsOf, dropDraft, formOf, hasWords } from "./drafts.js";
import { fetchBlocks, goToLine, reserveBlocks } from "./lines.js";
import { morph } from "./morph.js";
import { BY_A_PERSON, byId, contextOf, documentIn, given, request, requestPiece, tell, watchIdleness } from "./turns.js";

const PREFERENCES = ["as", "lang", "hide", "everyone"];
const POLL_MS = 2000;
/** Whoever leafs through students waits for no long file. */
const REST_OF_FILE_MS = 60;

/** When this page, or this submission on it, appeared. */
let shownAt = 0;
export const timeShown = () => shownAt;

/**
 * @param {string} address
 * @param {RequestInit} [options]
 */
async function fetchPage(address, options) {
  const page = await documentIn(await request(address, options));
  if (!page.getElementById("context")) throw new Error(page.body.textContent?.trim() || given("unreachable"));
  return page;
}

/**
 * An address from the history, or of a draft, is followed as the reviewer that this tab is now.
 * @param {string} address
 */
export function withPreferences(address) {
  const [url, own] = [new URL(address, location.href), new URLSearchParams(given("preferences"))];
  for (const name of PREFERENCES) url.searchParams.delete(name);
  for (const [name, value] of own) url.searchParams.set(name, value);
  return url.href;
}

/**
 * Makes a change to the page, and then gives the drafts their forms and the reviewer their place.
 * @param {() => void} change
 * @param {Focus} [focus]
 */
function update(change, focus = noteFocus()) {
  change();
  reserveBlocks();
  showDrafts();
  document.dispatchEvent(new Event("desk-updated"));
  restoreFocus(focus);
}

/** @typedef {ReturnType<typeof noteFocus>} Focus */
function noteFocus() {
  const element = /** @type {HTMLTextAreaElement} */ (document.activeElement);
  return { element, draft: draftAt(element), wasTyping: element.matches("input, textarea, select") };
}

/** @param {Focus} focus */
function restoreFocus({ element, draft, wasTyping }) {
  if (element === document.activeElement) return;
  const form = draft && formOf(draft);
  const field = form && controlsOf(form).find((control) => control.name === element.name);
  const successor = element.isConnected ? element : (field ?? document.getElementById(element.id));
  (successor ?? document.querySelector("h1"))?.focus({ preventScroll: !field });
  if (field && element.selectionStart !== undefined) field.setSelectionRange(element.selectionStart, element.selectionEnd);
  if (wasTyping && !successor) document.dispatchEvent(new Event("desk-field-lost"));
}

async function loadRestOfFile() {
  const place = await fetchBlocks();
  if (place) update(place);
}

/** @param {Document} page */
async function show(page) {
  const differs = (/** @type {string} */ name) => page.body.dataset[name] !== given(name);
  const isAnother = differs("scope") || differs("preferences") || Boolean(document.getElementById("problem"));
  // Before `followLines`, which takes away the forms that it moves.
  const focus = noteFocus();
  await followLines(page);
  if (differs("scope") || contextOf(page).version !== contextOf().version) shownAt = performance.now();
  if (differs("scope")) draftsOf().filter((draft) => !hasWords(draft)).forEach(dropDraft);
  const change = () => {
    document.title = page.title;
    document.documentElement.lang = page.documentElement.lang;
    Object.assign(document.body.dataset, page.body.dataset);
    const [bar, main] = ["bar", "page"].map((id) => /** @type {HTMLElement} */ (page.getElementById(id)));
    morph(byId("bar"), bar);
    if (isAnother) byId("page").replaceWith(main);
    else morph(byId("page"), main);
  };
  update(change, document.activeElement === document.body ? focus : noteFocus());
}

/**
 * @param {string} address
 * @param {boolean} [isNew] whether it gets an entry in the history
 */
export async function visit(address, isNew = true) {
  const { hash } = new URL(address, location.href);
  const [before, scope] = [given("here"), given("scope")];
  await show(await fetchPage(address, BY_A_PERSON));
  history[isNew && given("here") !== before ? "pushState" : "replaceState"](null, "", given("here") + hash);
  if (given("scope") !== scope) {
    document.querySelector("h1")?.focus();
    document.querySelector("#pair-list [aria-current]")?.scrollIntoView({ block: "center" });
  } else if (isNew) {
    // On a narrow screen, the pane that has changed may be far from the link.
    document.getElementById("viewer")?.scrollIntoView({ block: "nearest" });
  }
  await settleAt(hash);
}

/** @param {string} hash */
export async function settleAt(hash) {
  if (!hash && draftsOf().length === 0) return void setTimeout(() => loadRestOfFile().catch(() => {}), REST_OF_FILE_MS);
  await loadRestOfFile();
  if (hash) goToLine(hash);
}

/**
 * A problem with the folder is told above the page, which stays as it is for whoever is typing in it.
 * @param {Document} page
 */
async function showAgain(page) {
  const problem = page.getElementById("problem");
  if (problem && !document.getElementById("problem")) {
    byId("trouble").textContent = problem.textContent;
    document.body.dataset.version = page.body.dataset.version;
    return;
  }
  await show(page);
  await loadRestOfFile();
}

export const refresh = async () => showAgain(await fetchPage(given("here")));

/** It gives way to anything that the reviewer does, so that no command is sent for a page that they have not seen. */
async function catchUp() {
  const isStillIdle = watchIdleness();
  const version = await (await requestPiece("version")).text();
  if (byId("status").textContent === given("unreachable")) tell("");
  if (version === given("version") || !isStillIdle()) return;
  const page = await fetchPage(given("here"));
  if (!isStillIdle()) return;
  if (contextOf(page).seen && contextOf(page).seen !== contextOf().seen) tell(given("updated"));
  await showAgain(page);
}

export async function followOthers() {
  if (!document.hidden) await catchUp().catch((error) => tell(error.message, true));
  setTimeout(followOthers, POLL_MS);
}
