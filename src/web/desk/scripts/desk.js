// Where the desk's scripts start: each event, and the module that handles it.

import { cancel, submit } from "./commands.js";
import { followLines, openComposer, showDrafts, suggest, useSuggestion } from "./composer.js";
import { adoptLeftDrafts, leaveDrafts, noteTyping, wouldLoseDrafts } from "./drafts.js";
import { onKey, pauseShortcuts, resumeShortcuts } from "./keys.js";
import { reserveBlocks } from "./lines.js";
import { followOthers, settleAt, visit, withPreferences } from "./page.js";
import { onKeyInSplitter, onPointerDown, showPanes } from "./panes.js";
import { byId, fieldsOf, given, inTurn, isIdle, tell } from "./turns.js";

function filterStudents() {
  const filter = document.getElementById("filter");
  if (!(filter instanceof HTMLInputElement)) return;
  /** @param {string | null} text */
  const plain = (text) => (text ?? "").normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  for (const row of byId("queue").querySelectorAll("tbody tr")) {
    row.toggleAttribute("hidden", !plain(row.textContent).includes(plain(filter.value)));
  }
}

/** @param {HTMLFormElement} form */
function rename(form) {
  const query = new URLSearchParams(given("here"));
  query.set("as", fieldsOf(form).as);
  form.closest("dialog")?.close();
  inTurn(() => visit(`?${query}`, false));
}

/** @param {string} address */
async function follow(address) {
  await visit(withPreferences(address));
  tell("");
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.method === "dialog") return;
  event.preventDefault();
  if (form.id === "rename") rename(form);
  else submit(form, event.submitter, event.timeStamp);
});

document.addEventListener("input", (event) => {
  const form = /** @type {HTMLFormElement | null} */ (/** @type {HTMLElement} */ (event.target).closest("form[data-draft]"));
  if (!form) return filterStudents();
  noteTyping(form);
  if (event.target instanceof HTMLTextAreaElement) suggest(form);
});

document.addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const line = getSelection()?.isCollapsed ? target.closest(".line > code")?.previousElementSibling : null;
  const control = line ?? target.closest("button, a[href^='?']:not([target])");
  if (!(control instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const { dialog, prefer, text } = control.dataset;
  resumeShortcuts();
  if (control instanceof HTMLAnchorElement) inTurn(() => follow(control.href));
  else if (!(control instanceof HTMLButtonElement)) return;
  else if (dialog) /** @type {HTMLDialogElement} */ (byId(dialog)).showModal();
  else if (prefer) inTurn(() => visit(control.dataset.prefer ?? prefer, false));
  else if (text) useSuggestion(control);
  else if (control.type === "reset" && control.form) cancel(control.form);
  else if (control.matches("[data-compose], [data-line]")) openComposer(control);
  else return;
  event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  if (onKeyInSplitter(event) || onKey(event)) event.preventDefault();
});

document.addEventListener("pointerdown", onPointerDown);
document.addEventListener("desk-updated", showPanes);
document.addEventListener("desk-updated", filterStudents);
document.addEventListener("desk-field-lost", pauseShortcuts);

addEventListener("popstate", () => inTurn(() => visit(withPreferences(location.href), false)));
addEventListener("pagehide", leaveDrafts);
addEventListener("pageshow", (event) => event.persisted && adoptLeftDrafts());
addEventListener("beforeunload", (event) => {
  if (wouldLoseDrafts() || !isIdle()) event.preventDefault();
});

history.replaceState(null, "", given("here") + location.hash);
adoptLeftDrafts();
showPanes();
reserveBlocks();
inTurn(async () => {
  await followLines(document);
  showDrafts();
  await settleAt(location.hash);
});
followOthers();
