// The form for a new comment, which opens at whatever is commented on and follows its line through a regrade.

import { addDraft, draftsOf, dropDraft, fillForm, formOf, hasWords, listAbsentDrafts, noteTyping, storeDrafts } from "./drafts.js";
import { BY_A_PERSON, byId, contextOf, documentIn, given, requestPiece } from "./turns.js";

/** @import { Draft, Spot } from "./drafts.js" */

const WHOLE = "on-whole";

/** @param {Spot} spot */
const formIdOf = (spot) => `draft-${spot.file}-${spot.holder}`;

/** @param {HTMLFormElement} form */
const textIn = (form) => /** @type {HTMLTextAreaElement} */ (form.querySelector("textarea"));

/** @param {HTMLElement} opener a line's number, or a button that offers a comment */
export function openComposer(opener) {
  const { file, version } = contextOf();
  const [line, holder] = [opener.dataset.line ?? "", opener.parentElement?.id ?? ""];
  const label = opener.ariaLabel ?? opener.firstChild?.textContent ?? "";
  const code = line ? (opener.nextElementSibling?.textContent ?? "").trim() : "";
  const spot = { holder, label, mistake: opener.dataset.mistake ?? "", file: line ? file : "", line, version, code };
  const place = { link: given("here") + (line ? `#${holder}` : ""), form: formIdOf(spot), spot };

  for (const empty of draftsOf().filter((draft) => !hasWords(draft))) dropDraft(empty);
  let draft = draftsOf().find((draft) => draft.form === place.form);
  const lost = draftsOf().find((draft) => draft.spot?.isLost);
  if (!draft && lost && line) {
    formOf(lost)?.remove();
    draft = Object.assign(lost, place, { refusal: undefined });
    storeDrafts();
  }
  // A failed test is seldom a matter of style.
  draft ??= addDraft({ scope: given("scope"), fields: spot.mistake ? { rule: "" } : {}, ...place });
  showDrafts();
  const form = formOf(draft);
  if (!form) return;
  textIn(form).focus();
  suggest(form);
}

/**
 * Where the focus goes when the draft's form closes.
 * @param {Draft} draft
 */
export const openerOf = (draft) => document.getElementById(draft.spot?.holder ?? "")?.querySelector("button");

/**
 * @param {Draft} draft
 * @param {Spot} spot
 */
function makeForm(draft, spot) {
  const { file, version } = contextOf();
  const holder = document.getElementById(spot.holder);
  if (!holder || (spot.line && (spot.file !== file || spot.version !== version))) return null;
  const form = /** @type {HTMLFormElement} */ (byId("composer-model").children[0].cloneNode(true));
  form.id = draft.form;
  form.querySelector(".about")?.append(spot.label);
  return holder.appendChild(form);
}

/** Puts each draft of this page into its form. */
export function showDrafts() {
  for (const draft of draftsOf()) {
    const form = formOf(draft) ?? (draft.spot && makeForm(draft, draft.spot));
    if (form) fillForm(form, draft);
  }
  listAbsentDrafts();
}

/**
 * Moves the drafts that were begun on another submission to where their lines are in `page`, before it is shown.
 * @param {Document} page
 */
export async function followLines(page) {
  const { scope, here } = page.body.dataset;
  const { version } = contextOf(page);
  for (const draft of draftsOf(scope)) {
    const spot = draft.spot;
    if (!version || !spot?.line || spot.version === version) continue;
    const response = await requestPiece("locate", { part: spot.file, version: spot.version, line: spot.line }, here);
    /** @type {{ version: string, found: { file: string, line: number, link: string } | null }} */
    const { version: current, found } = await response.json();
    formOf(draft)?.remove();
    if (found) {
      const line = String(found.line);
      draft.spot = { ...spot, holder: `L${line}`, label: spot.label.replace(/\d+$/, line), file: found.file, line, version: current };
      Object.assign(draft, { form: formIdOf(draft.spot), link: found.link });
    } else {
      draft.spot = { ...spot, holder: WHOLE, label: `${given("lineLost")} ${spot.code}`, file: "", line: "", isLost: true };
      Object.assign(draft, { form: `${draft.form}-lost`, link: here });
    }
    storeDrafts();
  }
}

/**
 * Offers the earlier comments that hold what is typed.
 * @param {HTMLFormElement} form
 */
export async function suggest(form) {
  const [typed, list] = [textIn(form).value, /** @type {HTMLElement | null} */ (form.querySelector(".suggestions"))];
  if (!list) return;
  const asked = requestPiece("suggestions", { find: typed.slice(0, 200) }, undefined, BY_A_PERSON);
  const found = await asked.then(documentIn, () => null);
  if (!found || typed !== textIn(form).value || list.contains(document.activeElement)) return;
  list.dataset.typed = typed;
  list.replaceChildren(...found.body.childNodes);
  if (form.contains(document.activeElement)) form.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLButtonElement} suggestion */
export function useSuggestion(suggestion) {
  const form = /** @type {HTMLFormElement} */ (suggestion.form);
  for (const name of ["text", "cost", "rule"]) {
    const control = /** @type {HTMLInputElement | null} */ (form.elements.namedItem(name));
    if (control) control.value = suggestion.dataset[name] ?? "";
  }
  noteTyping(form);
  // Its points may be under a rule that is not scored here. The reviewer then chooses another.
  const rule = form.querySelector("select");
  if (suggestion.dataset.rule && rule?.value !== suggestion.dataset.rule) return (rule ?? textIn(form)).focus();
  textIn(form).focus();
  form.requestSubmit();
}
