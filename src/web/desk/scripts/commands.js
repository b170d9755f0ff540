// Sending a form as a command.

import { openerOf, showDrafts } from "./composer.js";
import { controlsOf, draftAt, draftsOf, dropDraft, formOf, hasWords, isKept, storeDrafts } from "./drafts.js";
import { refresh, timeShown, visit } from "./page.js";
import { contextOf, fieldsOf, given, inTurn, request, tell } from "./turns.js";

/** @import { Draft } from "./drafts.js" */

/** Nobody has read a hand-in sooner than this. */
const GLANCE_MS = 1500;
/** The status of a command that the desk understood, and would not carry out. */
const REFUSED = 409;

/** When the page appeared that finishing the last review led to, until the reviewer does something else on it. */
let reachedByFinishing = -1;
/** What the last command that was carried out did. */
let lastMessage = "";
let lastFinishAt = 0;

/**
 * A key that was meant for one student must not land on the next.
 * @param {string} command
 * @param {number} time when it was asked for
 */
function requireSeen(command, time) {
  if (command === "undo" || command === "redo") return;
  const isRepeated = command === "finish" && reachedByFinishing === timeShown() && time - Math.max(timeShown(), lastFinishAt) < GLANCE_MS;
  if (command === "finish") lastFinishAt = time;
  if (isRepeated || time < timeShown()) throw new Error(`${given("unseen")} ${lastMessage}`);
}

function requireNothingUnsent() {
  const draft = draftsOf().find(hasWords);
  if (!draft) return;
  const form = formOf(draft);
  if (form) controlsOf(form)[0].focus();
  throw new Error(given("unsent"));
}

/**
 * @param {Record<string, string>} command
 * @returns {Promise<{ message: string, go: string | null }>}
 */
async function post(command) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(command) };
  const response = await request(`act${given("here")}`, options);
  if (!response.ok) throw new Error(await response.text(), { cause: response.status });
  return response.json();
}

/**
 * The text stays in its field, with the focus, and the reason beside it. Its author has now been shown what it would
 * replace, so the same form can be sent again.
 * @param {Draft} draft
 * @param {Error} error
 */
function keepRefused(draft, error) {
  draft.refusal = error.message;
  showDrafts();
  const form = formOf(draft);
  if (form && error.cause === REFUSED) draft.seen = fieldsOf(form).seen;
  if (form && !controlsOf(form).some((control) => control === document.activeElement)) controlsOf(form)[0].focus();
  storeDrafts();
}

/**
 * @param {Draft} draft
 * @param {string} sent its text. What was typed after it, while it was being saved, is a new draft
 */
function closeSaved(draft, sent) {
  const typed = draft.fields.text ?? "";
  const rest = typed.startsWith(sent) ? typed.slice(sent.length) : typed;
  if (!draft.spot || !rest.trim()) return closeDraft(draft);
  Object.assign(draft, { fields: { ...draft.fields, text: rest, cost: "" }, refusal: undefined });
  formOf(draft)?.querySelector(".refusal")?.remove();
  storeDrafts();
}

/** @param {Draft} draft */
function closeDraft(draft) {
  const form = formOf(draft);
  if (form) leaveForm(form);
  dropDraft(draft);
}

/** @param {HTMLFormElement} form which folds, and gives the focus to what opened it */
function leaveForm(form) {
  const [draft, details] = [draftAt(form), form.closest("details")];
  const opener = (draft && openerOf(draft)) ?? details?.querySelector("summary") ?? document.querySelector("h1");
  if (form.contains(document.activeElement)) opener?.focus();
  details?.removeAttribute("open");
}

/** @param {HTMLFormElement} form whose text is dropped */
export function cancel(form) {
  const draft = draftAt(form);
  if (draft) closeDraft(draft);
  else leaveForm(form);
}

/**
 * @param {Record<string, string>} fields
 * @param {number} time when it was asked for
 * @param {Draft} [draft]
 */
export async function send(fields, time, draft) {
  requireSeen(fields.do, time);
  if (fields.do === "finish") requireNothingUnsent();
  const done = await post({ ...contextOf(), ...fields }).catch(async (error) => {
    await refresh().catch(() => {});
    if (draft) keepRefused(draft, error);
    throw error;
  });
  if (draft) closeSaved(draft, fields.text ?? "");
  lastMessage = done.message;
  // The server's own queue is no page of the desk.
  if (done.go?.startsWith("/")) return location.assign(done.go);
  const isElsewhere = done.go && new URLSearchParams(done.go).get("of") !== contextOf().student;
  try {
    await (done.go && isElsewhere ? visit(done.go) : refresh());
  } finally {
    reachedByFinishing = fields.do === "finish" ? timeShown() : -1;
  }
  tell(done.message);
}

/**
 * What is typed is sent as it is now. A button's form is read in its turn, when it has what the steps before it did.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @param {number} time
 */
export function submit(form, button, time) {
  const draft = draftAt(form);
  if (!draft) {
    return inTurn(async () => {
      if (!form.isConnected) return;
      await send(fieldsOf(form, button?.isConnected ? button : null), time);
      if (form.hasAttribute("data-draft")) leaveForm(form);
    });
  }
  const fields = fieldsOf(form, button);
  if (draft.seen !== undefined) fields.seen = draft.seen;
  if (draft.spot) Object.assign(fields, { mistake: draft.spot.mistake, file: draft.spot.file, line: draft.spot.line });
  if (draft.spot?.line) fields.version = draft.spot.version;
  inTurn(() => (isKept(draft) && draft.scope === given("scope") ? send(fields, time, draft) : undefined));
}
