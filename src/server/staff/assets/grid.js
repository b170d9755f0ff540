// The grid of an exam's marks: Enter and the arrows move between students, and rows of a spreadsheet that are pasted
// into it go to the preview, where each is matched to its student.
"use strict";

(() => {
  const [grid, sheet] = ["typed", "sheet"].map((id) => document.getElementById(id));
  if (!(grid instanceof HTMLFormElement && sheet instanceof HTMLFormElement)) return;

  const cells = [...grid.querySelectorAll("input")].filter((own) => own.type === "text" && !own.disabled);
  const stops = [...cells, ...grid.querySelectorAll("button")];
  /** @type {Record<string, number | undefined>} */
  const STEPS = { Enter: 1, ArrowDown: 1, ArrowUp: -1 };
  let isSent = false;

  cells.forEach((cell, place) => {
    cell.addEventListener("focus", () => cell.select());
    cell.addEventListener("keydown", (event) => {
      const step = STEPS[event.key];
      if (step === undefined || event.isComposing) return;
      event.preventDefault();
      stops[place + (event.shiftKey ? -step : step)]?.focus();
    });
    cell.addEventListener("paste", (event) => {
      const [text, box] = [event.clipboardData?.getData("text/plain") ?? "", sheet.querySelector("textarea")];
      if (!box || !/[\t\n]/.test(text.trim())) return;
      event.preventDefault();
      box.value = text;
      sheet.requestSubmit();
    });
  });

  cells.find((cell) => cell.hasAttribute("aria-invalid"))?.focus();
  grid.addEventListener("submit", () => (isSent = true));
  addEventListener("beforeunload", (event) => {
    if (!isSent && cells.some((cell) => cell.value !== cell.defaultValue)) event.preventDefault();
  });
})();
