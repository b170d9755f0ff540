const grid = document.getElementById("grid");
const dialog = document.getElementById("details");
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

// Failures sort first, then cases not run, then passes.
function sortKey(cell) {
  if (cell.dataset.score) return Number(cell.dataset.score);
  if (cell.cellIndex < 3) return plain(cell.textContent);
  return cell.className === "y" ? 2 : cell.className === "n" ? 0 : 1;
}

grid.tHead.addEventListener("click", (event) => {
  const header = event.target.closest("th");
  if (!header) return;
  const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const keyed = Array.from(grid.tBodies[0].rows, (row) => [sortKey(row.cells[header.cellIndex]), row]);
  keyed.sort(([a], [b]) => direction * ((a > b) - (a < b)));
  grid.tBodies[0].replaceChildren(...keyed.map(([, row]) => row));
});

document.getElementById("filter").addEventListener("input", (event) => {
  const wanted = plain(event.target.value);
  for (const row of grid.tBodies[0].rows) row.hidden = !plain(row.cells[0].textContent).includes(wanted);
});

function show(id) {
  const template = document.getElementById(id);
  if (!(template instanceof HTMLTemplateElement)) return;
  dialog.lastElementChild.replaceChildren(template.content.cloneNode(true));
  dialog.showModal();
  dialog.scrollTop = 0;
}

document.addEventListener("click", (event) => {
  if (dialog && event.target === dialog) return dialog.close();
  const link = event.target.closest('a[href^="#student-"]') ?? event.target.closest("#grid tbody tr")?.querySelector("a");
  if (!link?.hash) return;
  event.preventDefault();
  show(link.hash.slice(1));
});

document.addEventListener("DOMContentLoaded", () => show(location.hash.slice(1)));
