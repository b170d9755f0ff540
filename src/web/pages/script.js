// The teacher's static pages: a grid to sort, filter and walk by keyboard, and a dialog for one student.
"use strict";

const grid = /** @type {HTMLTableElement} */ (document.getElementById("grid"));
const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const dialog = document.querySelector("dialog");
const body = grid.tBodies[0];
const headers = Array.from(grid.rows[0].cells);

/** What Back and a reload restore. @type {{ filter: string, column: number, direction: number }} */
const view = { filter: "", column: 0, direction: 1, ...history.state?.view };

/** @param {string | null} text */
const plain = (text) => (text ?? "").normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function remember() {
  history.replaceState({ ...history.state, view }, "");
}

/**
 * Failures sort first, then what was not run, then passes.
 * @param {HTMLTableCellElement} cell
 * @returns {string | number}
 */
function sortKey(cell) {
  if (cell.dataset.score) return Number(cell.dataset.score);
  if (cell.cellIndex < 3) return plain(cell.textContent);
  return ["n", "partial", "", "seen", "y"].indexOf(cell.className);
}

function sort() {
  for (const header of headers) header.removeAttribute("aria-sort");
  headers[view.column].setAttribute("aria-sort", view.direction > 0 ? "ascending" : "descending");
  const keyed = Array.from(body.rows, (row) => ({ key: sortKey(row.cells[view.column]), row }));
  keyed.sort((a, b) => view.direction * (Number(a.key > b.key) - Number(a.key < b.key)));
  body.replaceChildren(...keyed.map(({ row }) => row));
}

function applyFilter() {
  const wanted = plain(view.filter);
  for (const row of body.rows) row.hidden = !plain(`${row.cells[0].textContent} ${row.cells[2].textContent}`).includes(wanted);
}

/** The dialog follows the address, so Back closes it. */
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
  // The dialog gives the focus back to whatever had it.
  if (!link.closest("tr")?.contains(document.activeElement)) link.focus();
  history.pushState({ view, opened: true }, "", link.hash);
  showStudentInAddress();
}

/** @param {Element | undefined} cell */
function focusCell(cell) {
  if (!(cell instanceof HTMLElement)) return;
  const control = cell.querySelector("a, button");
  if (!control) cell.tabIndex = -1;
  /** @type {HTMLElement} */ (control ?? cell).focus();
}

grid.addEventListener("keydown", (event) => {
  const cell = /** @type {Element} */ (event.target).closest("td, th");
  if (!(cell instanceof HTMLTableCellElement) || event.altKey || event.ctrlKey || event.metaKey) return;
  const rows = Array.from(grid.rows).filter((row) => !row.hidden);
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
  view.direction = column === view.column ? -view.direction : 1;
  view.column = column;
  sort();
  remember();
}));

filter.addEventListener("input", () => {
  view.filter = filter.value;
  applyFilter();
  remember();
});

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (target === dialog) return dialog.close();
  const link = target.closest('a[href^="#student-"]') ?? target.closest("#grid tbody tr")?.querySelector("a");
  if (!(link instanceof HTMLAnchorElement) || !link.hash) return;
  event.preventDefault();
  openStudent(link);
});

dialog?.addEventListener("close", () => {
  if (dialog.open || !location.hash.startsWith("#student-")) return;
  if (history.state?.opened) history.back();
  else history.replaceState({ view }, "", location.pathname);
});

addEventListener("popstate", showStudentInAddress);

document.addEventListener("DOMContentLoaded", () => {
  filter.value = view.filter;
  if (view.filter) applyFilter();
  if (view.column > 0 || view.direction < 0) sort();
  showStudentInAddress();
});
