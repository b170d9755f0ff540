// The teacher's static pages: a grid to sort, filter and walk by keyboard, and a dialog for one student.
"use strict";

const grid = /** @type {HTMLTableElement} */ (document.getElementById("grid"));
const pane = /** @type {HTMLElement} */ (grid.parentElement);
const search = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));
const dialog = document.querySelector("dialog");
const choices = Array.from(document.querySelectorAll("select"));
const headers = Array.from(grid.rows[0].cells);
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
/** A case's or a rule's cell, from the worst to the best. */
const OUTCOMES = ["n", "partial", "unseen", "waived", "seen", "y"];

/** Each part of the grid is sorted by itself. Its rows are in the order that they were written, which breaks ties. */
const groups = Array.from(grid.tBodies, (body) => ({ body, rows: Array.from(body.rows).filter((row) => "find" in row.dataset) }));
const allRows = groups.flatMap(({ rows }) => rows);

const order = { column: 0, direction: 1 };

/** @param {string} text */
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/**
 * @param {HTMLTableCellElement} cell
 * @returns {string | number} An empty string where the cell holds nothing.
 */
function sortKey(cell) {
  const score = cell.dataset.score;
  if (score !== undefined) return score && Number(score);
  return OUTCOMES.includes(cell.className) ? OUTCOMES.indexOf(cell.className) : (cell.textContent ?? "").trim();
}

/**
 * Empty cells come last in either direction.
 * @param {string | number} a
 * @param {string | number} b
 */
function compare(a, b) {
  if (a === "" || b === "") return Number(a === "") - Number(b === "");
  return order.direction * (typeof a === "number" ? a - Number(b) : collator.compare(a, String(b)));
}

function sort() {
  for (const header of headers) header.removeAttribute("aria-sort");
  headers[order.column].setAttribute("aria-sort", order.direction > 0 ? "ascending" : "descending");
  for (const { body, rows } of groups) {
    const keyed = rows.map((row) => ({ key: sortKey(row.cells[order.column]), row }));
    for (const { row } of keyed.sort((a, b) => compare(a.key, b.key))) body.append(row);
  }
}

/** A row stays if it has every word that is typed, in any order, and fits every choice. */
function applyFilters() {
  const words = plain(search.value).split(/[\s,]+/);
  const made = choices.filter((choice) => choice.value);
  for (const row of allRows) {
    const text = plain(row.dataset.find ?? "");
    const fits = made.every(({ name, value }) => row.dataset[name]?.split(" ").includes(value));
    row.hidden = !fits || !words.every((word) => text.includes(word));
  }
  for (const { body, rows } of groups) body.hidden = rows.every((row) => row.hidden);
  shown.value = `${allRows.filter((row) => !row.hidden).length} / ${allRows.length}`;
}

/** @param {Element | undefined} cell */
function focusCell(cell, preventScroll = false) {
  if (!(cell instanceof HTMLElement)) return;
  const control = cell.querySelector("a, button");
  if (!control) cell.tabIndex = -1;
  /** @type {HTMLElement} */ (control ?? cell).focus({ preventScroll });
}

// The reader's place, which Back and a reload restore. A page on disk is loaded anew for both, and a regrade may have
// changed it meanwhile, so rows and columns are kept by their text.

const folds = () => Array.from(document.querySelectorAll("details"));

/** @param {HTMLTableRowElement} row */
const nameOf = (row) => `${row.parentElement?.querySelector(".run")?.textContent} ${row.dataset.assignment} ${row.cells[0].textContent}`;

function currentPlace() {
  const cell = document.activeElement?.closest("#grid tbody :is(td, th)");
  const row = cell?.closest("tr");
  return {
    search: search.value,
    choices: Object.fromEntries(choices.map(({ name, value }) => [name, value])),
    column: headers[order.column].textContent,
    direction: order.direction,
    opened: folds().filter((fold) => fold.open).map((fold) => fold.firstElementChild?.textContent),
    focus: row && cell instanceof HTMLTableCellElement ? { row: nameOf(row), column: cell.cellIndex } : null,
    scroll: { page: scrollY, top: pane.scrollTop, left: pane.scrollLeft },
  };
}

/** While a student is open, the place behind them stays as it was. */
function remember() {
  if (!dialog?.open) history.replaceState({ ...history.state, place: currentPlace() }, "");
}

/** @param {ReturnType<typeof currentPlace>} place */
function restoreView(place) {
  search.value = place.search;
  for (const choice of choices) {
    choice.selectedIndex = Math.max(0, Array.from(choice.options).findIndex(({ value }) => value === place.choices[choice.name]));
  }
  order.column = Math.max(0, headers.findIndex((header) => header.textContent === place.column));
  order.direction = place.direction;
  for (const fold of folds()) fold.open = place.opened.includes(fold.firstElementChild?.textContent);
}

/** @param {ReturnType<typeof currentPlace>} place */
function restorePosition({ focus, scroll }) {
  if (focus) focusCell(allRows.find((row) => nameOf(row) === focus.row)?.cells[focus.column], true);
  pane.scrollTo(scroll.left, scroll.top);
  scrollTo(0, scroll.page);
}

// One student's dialog, which follows the address, so that Back closes it.

function showStudentInAddress() {
  if (!dialog) return;
  const template = document.getElementById(location.hash.slice(1));
  if (!(template instanceof HTMLTemplateElement)) return dialog.close();
  dialog.lastElementChild?.replaceChildren(template.content.cloneNode(true));
  dialog.showModal();
  dialog.scrollTop = 0;
}

/** @param {HTMLAnchorElement} link */
function openStudent(link) {
  history.pushState({ ...history.state, opened: true }, "", link.hash);
  showStudentInAddress();
}

dialog?.addEventListener("close", () => {
  if (dialog?.open || !location.hash.startsWith("#student-")) return;
  if (history.state?.opened) history.back();
  else history.replaceState(history.state, "", location.pathname);
});

addEventListener("popstate", showStudentInAddress);

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (target === dialog) return dialog?.close();
  const link = target.closest("a") ?? target.closest("#grid tbody tr")?.querySelector('a[href^="#"]');
  if (!(link instanceof HTMLAnchorElement)) return;
  // Back gives the focus to whatever had it.
  if (!link.closest("tr")?.contains(document.activeElement)) link.focus({ preventScroll: true });
  remember();
  if (!link.matches('[href^="#student-"]') || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  openStudent(link);
});

grid.addEventListener("keydown", (event) => {
  const cell = /** @type {Element} */ (event.target).closest("td, th");
  if (!(cell instanceof HTMLTableCellElement) || event.altKey || event.ctrlKey || event.metaKey) return;
  const rows = Array.from(grid.rows).filter((row) => !row.hidden && !row.matches(".run"));
  const [row, column] = [rows.findIndex((row) => row.contains(cell)), cell.cellIndex];
  /** @type {Record<string, number[] | undefined>} */
  const places = {
    ArrowUp: [row - 1, column], ArrowDown: [row + 1, column], ArrowLeft: [row, column - 1], ArrowRight: [row, column + 1],
    Home: [row, 0], End: [row, headers.length - 1],
  };
  const place = places[event.key];
  if (place) focusCell(rows[place[0]]?.cells[place[1]]);
  else if (event.key === "Enter" && event.target === cell) cell.click();
  else return;
  event.preventDefault();
});

headers.forEach((header, column) => header.addEventListener("click", () => {
  order.direction = column === order.column ? -order.direction : 1;
  order.column = column;
  sort();
  remember();
}));

for (const control of [search, ...choices]) {
  control.addEventListener(control === search ? "input" : "change", () => {
    applyFilters();
    remember();
  });
}

document.addEventListener("DOMContentLoaded", () => {
  const place = history.state?.place;
  if (place) restoreView(place);
  sort();
  applyFilters();
  if (place) restorePosition(place);
  showStudentInAddress();
  // A reload comes after no click. Until now, the browser's own scrolling would have replaced the place with an empty one.
  document.addEventListener("scrollend", remember, true);
});
