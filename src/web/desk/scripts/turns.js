// Requests go one at a time, so that each acts on the page that the one before it left. Also the status line.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * What the server put on the page for the scripts: an address, a version, or some words in the reader's language.
 * @param {string} name
 */
export const given = (name) => document.body.dataset[name] ?? "";

/**
 * What every command from a page carries: its assignment, its student, and what it had seen of them.
 * @param {Document} [page]
 */
export const contextOf = (page = document) => fieldsOf(/** @type {HTMLFormElement} */ (page.getElementById("context")));

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [button]
 * @returns {Record<string, string>}
 */
export const fieldsOf = (form, button) => Object.fromEntries(Array.from(new FormData(form, button), ([name, value]) => [name, String(value)]));

/**
 * @param {string} message
 * @param {boolean} [isError]
 */
export function tell(message, isError = false) {
  byId("status").textContent = message;
  byId("status").className = isError ? "fail" : "";
}

/** @type {Promise<unknown>} */
let lastStep = Promise.resolve();
let stepsWaiting = 0;
let stepsEver = 0;

export const isIdle = () => stepsWaiting === 0;

/** The function that it returns tells whether no step has been under way since. */
export function watchIdleness() {
  const [wasIdle, steps] = [isIdle(), stepsEver];
  return () => wasIdle && steps === stepsEver;
}

/** @param {() => Promise<void> | void} step */
export function inTurn(step) {
  stepsWaiting += 1;
  stepsEver += 1;
  document.body.ariaBusy = "true";
  lastStep = lastStep
    .then(step)
    .catch((error) => tell(error.message, true))
    .finally(() => {
      stepsWaiting -= 1;
      document.body.ariaBusy = String(stepsWaiting > 0);
    });
}

/** For a request that shows the reviewer to be at work, so that what they have claimed stays theirs. */
export const BY_A_PERSON = { headers: { "gabarito-by-a-person": "yes" } };

/**
 * @param {string} address
 * @param {RequestInit} [options]
 */
export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error(given("unreachable"));
  });
  if (response.redirected || response.status === 401) throw new Error(given("signedOut"));
  return response;
}

/**
 * Asks for a piece of the page that is shown.
 * @param {string} name
 * @param {Record<string, string>} [details]
 * @param {string} [here]
 * @param {RequestInit} [options]
 */
export async function requestPiece(name, details = {}, here = given("here"), options = {}) {
  const query = new URLSearchParams(here);
  for (const [key, value] of Object.entries(details)) query.set(key, value);
  const response = await request(`${name}?${query}`, options);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {Response} response */
export const documentIn = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
