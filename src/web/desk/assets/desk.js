// The server renders every page. This sends forms as commands, swaps in what changed, and binds the keys.
"use strict";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const composer = () => /** @type {HTMLFormElement} */ (byId("composer"));
const draft = () => /** @type {HTMLTextAreaElement} */ (composer().querySelector("textarea"));
const isTyping = () => document.activeElement?.matches("input, textarea, select") ?? false;

/** @param {Document} page */
const regionsOf = (page) => new Map(Array.from(page.querySelectorAll("[data-region]"), (region) => [region.id, region.outerHTML]));

/** Each region as the server last sent it. */
let regions = regionsOf(document);
/** The id of the button that opened the composer. */
let openerId = "";
/** The text that the suggestions on show were found for. */
let suggestedFor = "";

/**
 * @param {string} message
 * @param {boolean} [isError]
 */
function tell(message, isError = false) {
  byId("status").textContent = message;
  byId("status").className = isError ? "fail" : "";
}

// Requests go one at a time, so that a key acts on the page that the key before it led to.

/** @type {Promise<unknown>} */
let lastStep = Promise.resolve();
let stepsWaiting = 0;

/** @param {() => Promise<void> | void} step */
function inTurn(step) {
  stepsWaiting += 1;
  document.body.ariaBusy = "true";
  lastStep = lastStep.then(step).catch((error) => tell(error.message, true)).finally(() => {
    stepsWaiting -= 1;
    document.body.ariaBusy = String(stepsWaiting > 0);
  });
}

/**
 * @param {string} address
 * @param {RequestInit} [options]
 */
async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error(document.body.dataset.unreachable);
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// Showing pages

/** @param {string} address */
async function fetchPage(address) {
  return new DOMParser().parseFromString(await (await request(address)).text(), "text/html");
}

/** @param {Document} page */
function adoptFrame(page) {
  document.title = page.title;
  document.documentElement.lang = page.documentElement.lang;
  Object.assign(document.body.dataset, page.body.dataset);
}

/**
 * @param {string} address
 * @param {boolean} [isNew] whether it gets an entry in the history
 */
async function visit(address, isNew = true) {
  const page = await fetchPage(address);
  regions = regionsOf(page);
  adoptFrame(page);
  const isSamePlace = page.body.dataset.here === location.search;
  history[isNew && !isSamePlace ? "pushState" : "replaceState"](null, "", page.body.dataset.here);
  for (const id of ["bar", "page"]) byId(id).replaceWith(page.getElementById(id) ?? "");
  document.querySelector("main [aria-current]")?.scrollIntoView({ block: "center" });
  document.querySelector("h1")?.focus();
}

/** Shows the same page anew. Regions that have not changed keep their scroll, their focus and what is typed. */
async function refresh() {
  const page = await fetchPage(location.href);
  if (page.documentElement.lang !== document.documentElement.lang && !unsentField()) return visit(location.href, false);
  const [fresh, focused, form] = [regionsOf(page), document.activeElement, composer()];
  for (const [id, html] of fresh) {
    if (html === regions.get(id)) continue;
    const scroll = byId(id).scrollTop;
    byId(id).replaceWith(page.getElementById(id) ?? "");
    byId(id).scrollTop = scroll;
  }
  regions = fresh;
  adoptFrame(page);
  if (!form.isConnected) (document.getElementById(openerId)?.closest("[data-composer-place]") ?? byId("page")).append(form);
  if (focused && !focused.isConnected) (document.getElementById(focused.id) ?? document.querySelector("h1"))?.focus({ preventScroll: true });
  applyFilter();
}

/** A field whose text would be lost by leaving the page. */
function unsentField() {
  const fields = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("#page textarea, #page [name=text]:not(button)"));
  return Array.from(fields).find((field) => field.checkVisibility() && field.value.trim() && field.value !== field.defaultValue);
}

function requireNothingUnsent() {
  const field = unsentField();
  field?.focus();
  if (field) throw new Error(document.body.dataset.unsent);
}

/** @param {string} address */
async function follow(address) {
  requireNothingUnsent();
  await visit(address);
  tell("");
}

// Commands

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
function commandOf(form, button) {
  const context = new FormData(/** @type {HTMLFormElement} */ (byId("context")));
  return Object.fromEntries([...context, ...new FormData(form, button)]);
}

/**
 * @param {Record<string, FormDataEntryValue>} command
 * @param {HTMLFormElement} form
 */
async function send(command, form) {
  if (command.do === "finish" || command.do === "undo") requireNothingUnsent();
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(command) };
  const response = await request("act", options).catch(async (error) => {
    // The page may have been out of date. What was typed in a form that is then swapped would be lost.
    if (form === composer() || !unsentField()) await refresh().catch(() => {});
    throw error;
  });
  /** @type {{ message: string, go: string | null }} */
  const done = await response.json();
  form.reset();
  form.closest("dialog")?.close();
  if (form.contains(document.activeElement) && isTyping()) document.querySelector("h1")?.focus();
  await (done.go && done.go !== location.search ? visit(done.go) : refresh());
  tell(done.message);
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.method === "dialog") return;
  event.preventDefault();
  const command = commandOf(form, event.submitter);
  inTurn(() => send(command, form));
});

// The composer: one form that moves to whatever is being commented on.

/** @param {HTMLElement} opener */
function openComposer(opener) {
  const form = composer();
  for (const name of ["file", "line", "mistake"]) {
    /** @type {HTMLInputElement} */ (form.elements.namedItem(name)).value = opener.dataset[name] ?? "";
  }
  byId("composer-label").textContent = opener.ariaLabel ?? opener.firstChild?.textContent ?? "";
  opener.closest("[data-composer-place]")?.append(form);
  openerId = opener.id;
  form.hidden = false;
  draft().focus();
  suggest();
}

async function suggest() {
  const [typed, address] = [draft().value, new URL(location.href)];
  address.searchParams.set("view", "suggestions");
  address.searchParams.set("find", typed.slice(0, 200));
  const found = await fetchPage(address.href).catch(() => null);
  if (!found || typed !== draft().value) return;
  suggestedFor = typed;
  byId("suggestions").replaceChildren(...found.body.childNodes);
  composer().scrollIntoView({ block: "nearest" });
}

document.addEventListener("reset", (event) => {
  if (event.target !== composer()) return;
  composer().hidden = true;
  byId("suggestions").replaceChildren();
  document.getElementById(openerId)?.focus();
});

function applyFilter() {
  const filter = document.getElementById("filter");
  if (!(filter instanceof HTMLInputElement)) return;
  /** @param {string | null} text */
  const plain = (text) => (text ?? "").normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  for (const row of byId("queue").querySelectorAll("tbody tr")) row.toggleAttribute("hidden", !plain(row.textContent).includes(plain(filter.value)));
}

document.addEventListener("input", (event) => (event.target === draft() ? suggest() : applyFilter()));

// Mouse and keyboard

document.addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const line = getSelection()?.isCollapsed ? target.closest(".code code")?.previousElementSibling : null;
  const control = line ?? target.closest("[data-compose], [data-dialog], a[href]");
  if (!(control instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (control.dataset.dialog) /** @type {HTMLDialogElement} */ (byId(control.dataset.dialog)).showModal();
  else if (!(control instanceof HTMLAnchorElement)) openComposer(control);
  else if (control.target) return;
  else if (control.hash) showFile(byId(control.hash.slice(1)));
  else inTurn(() => follow(control.href));
  event.preventDefault();
});

/** @param {HTMLElement} heading */
function showFile(heading) {
  heading.nextElementSibling?.querySelector("button")?.focus();
  heading.nextElementSibling?.querySelector("button")?.scrollIntoView();
}

/** @param {string} key */
async function press(key) {
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!(control instanceof HTMLElement) || isTyping()) return;
  if ("focus" in control.dataset) control.focus();
  else if (control instanceof HTMLAnchorElement) await follow(control.href);
  else if (control instanceof HTMLButtonElement && control.type === "submit" && control.form) await send(commandOf(control.form, control), control.form);
  else control.click();
}

/**
 * @param {KeyboardEvent} event
 * @param {NodeListOf<HTMLElement>} among
 */
function moveFocus(event, among) {
  /** @type {Record<string, number | undefined>} */
  const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -20, PageDown: 20, Home: -Infinity, End: Infinity };
  const [step, all] = [steps[event.key], Array.from(among)];
  if (!step) return false;
  all[Math.max(0, Math.min(all.length - 1, all.indexOf(/** @type {HTMLElement} */ (event.target)) + step))].focus();
  return true;
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key was the desk's
 */
function onKeyInForm(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const isAtEnd = target !== draft() || draft().selectionStart === draft().value.length;
  if (event.key === "Escape") {
    target.closest("details")?.removeAttribute("open");
    document.querySelector("h1")?.focus();
    target.closest("form")?.reset();
  } else if (event.key === "Enter" && target instanceof HTMLTextAreaElement && !event.shiftKey) target.form?.requestSubmit();
  else if (composer().contains(target) && (target !== draft() || (event.key === "ArrowDown" && isAtEnd && suggestedFor === draft().value))) {
    return moveFocus(event, composer().querySelectorAll("textarea, #suggestions button"));
  } else return false;
  return true;
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key was the desk's
 */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (isTyping() || composer().contains(target)) return onKeyInForm(event);
  if (target.dataset.line && moveFocus(event, document.querySelectorAll("[data-line]"))) return true;
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
  if (!isUndo && (event.key.length > 1 || event.key === " " || event.ctrlKey || event.metaKey || event.altKey)) return false;
  const key = isUndo ? "u" : event.key;
  // A key that is held down may leaf through students, but not score them.
  if (event.repeat && !("jk".includes(key) && stepsWaiting === 0)) return true;
  if (key === "c" && target.dataset.line && stepsWaiting === 0) openComposer(target);
  else inTurn(() => press(key));
  return true;
}

document.addEventListener("keydown", (event) => {
  if (!event.isComposing && !document.querySelector("dialog[open]") && onKey(event)) event.preventDefault();
});

addEventListener("popstate", () => inTurn(() => visit(location.href, false)));
addEventListener("beforeunload", (event) => {
  if (unsentField() || stepsWaiting > 0) event.preventDefault();
});
history.replaceState(null, "", document.body.dataset.here);
