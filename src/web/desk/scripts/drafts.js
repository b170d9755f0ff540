// What is typed and not yet saved. It is kept apart from the page, so no change of the page can lose it.

import { byId, fieldsOf, given } from "./turns.js";

/**
 * Where a new comment is to go.
 * @typedef {object} Spot
 * @property {string} holder the id of the element that its form is put in
 * @property {string} label
 * @property {string} mistake
 * @property {string} file
 * @property {string} line
 * @property {string} version the submission that `line` is of
 * @property {string} code what the line said
 * @property {boolean} [isLost] its line is gone, so it goes to the whole hand-in unless another is picked
 */

/**
 * @typedef {object} Draft
 * @property {string} scope the page that it belongs to
 * @property {string} link
 * @property {string} form its form's id
 * @property {Record<string, string>} fields
 * @property {string} [seen] what it replaces, which stays as it was when the typing began
 * @property {Spot} [spot]
 * @property {string} [refusal] why it was not saved
 */

const KEY = `drafts-${given("keeper")}`;
const FIELDS = "textarea, select, input:not([type=hidden])";

/**
 * A browser may forbid storage. Drafts then last for as long as the page does.
 * @param {() => Storage} storage
 * @returns {Draft[]}
 */
function read(storage) {
  try {
    return JSON.parse(storage().getItem(KEY) ?? "[]");
  } catch {
    return [];
  }
}

/**
 * @param {() => Storage} storage
 * @param {Draft[]} list
 */
function write(storage, list) {
  try {
    if (list.length) storage().setItem(KEY, JSON.stringify(list));
    else storage().removeItem(KEY);
    return true;
  } catch {
    return false;
  }
}

// Each tab has its own. One that closes leaves them for the next that opens.
const [ofTab, ofClosedTabs] = [() => sessionStorage, () => localStorage];

/** @type {Draft[]} */
let drafts = read(ofTab);
let areStored = true;

/** @param {Draft[]} list */
const withoutTwins = (list) => list.filter((draft, index) => index === list.findIndex((other) => other.scope === draft.scope && other.form === draft.form));

/** @param {Draft} draft an open form for a new comment may have nothing in it yet */
export const hasWords = (draft) => !draft.spot || Boolean(draft.fields.text?.trim());

export function storeDrafts() {
  areStored = write(ofTab, drafts.filter(hasWords));
}

export function adoptLeftDrafts() {
  drafts = withoutTwins([...drafts, ...read(ofClosedTabs)]);
  write(ofClosedTabs, []);
  storeDrafts();
}

export const leaveDrafts = () => write(ofClosedTabs, withoutTwins([...drafts.filter(hasWords), ...read(ofClosedTabs)]));
export const wouldLoseDrafts = () => !areStored && drafts.some(hasWords);

/** @param {string} [scope] */
export const draftsOf = (scope = given("scope")) => drafts.filter((draft) => draft.scope === scope);

/** @param {Element | null} element a form, or something in one */
export const draftAt = (element) => draftsOf().find((draft) => draft.form === element?.closest("form")?.getAttribute("id"));

/** @param {Draft} draft */
export const isKept = (draft) => drafts.includes(draft);

/** @param {Draft} draft */
export const formOf = (draft) => (draft.scope === given("scope") ? /** @type {HTMLFormElement | null} */ (document.getElementById(draft.form)) : null);

/** @param {HTMLFormElement} form */
export const controlsOf = (form) => Array.from(/** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll(FIELDS)));

/** @param {Draft} draft */
export function addDraft(draft) {
  drafts.push(draft);
  return draft;
}

/** @param {Draft} draft */
export function dropDraft(draft) {
  const form = formOf(draft);
  drafts = drafts.filter((other) => other !== draft);
  storeDrafts();
  form?.querySelector(".refusal")?.remove();
  if (draft.spot) form?.remove();
  else form?.reset();
  listAbsentDrafts();
}

/** @param {HTMLInputElement | HTMLSelectElement} control */
function isUntouched(control) {
  if (!(control instanceof HTMLSelectElement)) return control.value === control.defaultValue;
  return control.selectedIndex === Math.max(0, Array.from(control.options).findIndex((option) => option.defaultSelected));
}

/** @param {HTMLFormElement} form */
export function noteTyping(form) {
  const begun = { scope: given("scope"), link: given("here"), form: form.getAttribute("id") ?? "", seen: fieldsOf(form).seen };
  const draft = draftAt(form) ?? addDraft({ ...begun, fields: {} });
  draft.fields = Object.fromEntries(controlsOf(form).map((control) => [control.name, control.value]));
  if (!draft.spot && controlsOf(form).every(isUntouched)) drafts = drafts.filter((other) => other !== draft);
  storeDrafts();
}

/**
 * @param {HTMLFormElement} form
 * @param {Draft} draft
 */
export function fillForm(form, draft) {
  for (const control of controlsOf(form)) {
    const value = draft.fields[control.name];
    const isOffered = !(control instanceof HTMLSelectElement) || Array.from(control.options).some((option) => option.value === value);
    if (value !== undefined && value !== control.value && isOffered) control.value = value;
  }
  form.closest("details")?.setAttribute("open", "");
  if (!draft.refusal) return;
  const note = form.querySelector(".refusal") ?? form.appendChild(document.createElement("p"));
  Object.assign(note, { className: "refusal", textContent: draft.refusal });
}

/** Those whose form is on another page, or is no more, are listed above the status line. */
export function listAbsentDrafts() {
  const absent = drafts.filter((draft) => hasWords(draft) && !formOf(draft));
  const rows = absent.map((draft) => {
    const row = /** @type {HTMLElement} */ (byId("draft-model").children[0].cloneNode(true));
    row.querySelector(".words")?.append(draft.fields.text ?? Object.values(draft.fields).join(" "));
    row.querySelector("a")?.setAttribute("href", draft.link);
    row.querySelector("button")?.addEventListener("click", () => {
      dropDraft(draft);
      document.querySelector("h1")?.focus();
    });
    return row;
  });
  const list = byId("drafts");
  if (list.innerHTML !== rows.map((row) => row.outerHTML).join("")) list.replaceChildren(...rows);
  list.hidden = rows.length === 0;
}
