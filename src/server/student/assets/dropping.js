// Lets files and folders be dropped anywhere on an assignment's page. They join the plain form, which is sent only when
// the student says so, since that uses an attempt.
"use strict";

(() => {
  const form = document.querySelector("form#upload");
  if (!(form instanceof HTMLFormElement)) return;

  const MOST_LISTED = 12;
  /** What a folder holds beside the work. */
  const CLUTTER = [".git", "__pycache__", "node_modules", ".DS_Store"];

  const words = form.dataset;
  const choosers = [...form.querySelectorAll("input")];
  /** @param {string} selector */
  const part = (selector) => /** @type {HTMLElement} */ (form.querySelector(selector));
  const [status, list] = [part(".status"), part(".chosen")];
  const carrier = Object.assign(document.createElement("input"), { type: "file", name: "file", hidden: true });
  /** By their paths. A file that is chosen again replaces its earlier copy.
   * @type {Map<string, File>} */
  const chosen = new Map();
  let isSending = false;

  /** @param {string | undefined} text
   * @param {boolean} isProblem */
  function tell(text, isProblem) {
    status.textContent = text ?? "";
    status.classList.toggle("fail", isProblem);
  }

  function isTooLarge() {
    const bytes = [...chosen.values()].reduce((sum, file) => sum + file.size, 0);
    return bytes > Number(words.mostBytes) || chosen.size > Number(words.mostFiles);
  }

  function showChosen() {
    const paths = [...chosen.keys()].sort();
    const lines = paths.length > MOST_LISTED ? [...paths.slice(0, MOST_LISTED), "…"] : paths;
    list.replaceChildren(...lines.map((line) => Object.assign(document.createElement("li"), { textContent: line })));
    if (isTooLarge()) tell(words.tooLarge, true);
    else tell(chosen.size > 0 ? `${words.chosen} ${chosen.size}` : "", false);
  }

  /** @param {string} path
   * @param {File} file */
  function choose(path, file) {
    if (!path.split("/").some((name) => CLUTTER.includes(name))) chosen.set(path, file);
  }

  /** @param {FileSystemEntry} entry */
  async function chooseEntry(entry) {
    if (CLUTTER.includes(entry.name) || chosen.size > Number(words.mostFiles)) return;
    if (entry.isFile) {
      const file = await new Promise((done, fail) => /** @type {FileSystemFileEntry} */ (entry).file(done, fail));
      return choose(entry.fullPath.slice(1), file);
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    /** @returns {Promise<FileSystemEntry[]>} */
    const nextBatch = () => new Promise((done, fail) => reader.readEntries(done, fail));
    for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) {
      for (const inner of batch) await chooseEntry(inner);
    }
  }

  /** @param {DataTransfer} dropped */
  async function chooseDropped(dropped) {
    // The browser empties `dropped` at the first wait.
    const items = [...dropped.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
    try {
      for (const { entry, file } of items) {
        if (entry) await chooseEntry(entry);
        else if (file) choose(file.name, file);
      }
      showChosen();
    } catch {
      // Part of a folder must not pass for all of it.
      chosen.clear();
      showChosen();
      tell(words.unreadable, true);
    }
    part("button.primary").focus();
  }

  for (const chooser of choosers) {
    chooser.removeAttribute("name");
    chooser.addEventListener("change", () => {
      for (const file of chooser.files ?? []) choose(file.webkitRelativePath || file.name, file);
      chooser.value = "";
      showChosen();
    });
  }

  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    form.classList.add("is-dragged-over");
  });
  document.addEventListener("dragleave", () => form.classList.remove("is-dragged-over"));
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    form.classList.remove("is-dragged-over");
    if (!choosers[0].matches(":disabled")) chooseDropped(event.dataTransfer);
  });

  form.addEventListener("reset", () => {
    chosen.clear();
    showChosen();
    choosers[0].focus();
  });
  form.addEventListener("submit", (event) => {
    if (chosen.size === 0) tell(words.noFile, true);
    if (isSending || chosen.size === 0 || isTooLarge()) return event.preventDefault();
    const all = new DataTransfer();
    chosen.forEach((file, path) => all.items.add(new File([file], path)));
    carrier.files = all.files;
    isSending = true;
    tell(words.sending, false);
    // A sending that was stopped can be tried again. The server counts the same files once.
    setTimeout(() => (isSending = false), 3000);
  });
  addEventListener("pageshow", (event) => {
    if (event.persisted) form.reset();
  });

  form.append(carrier);
  form.classList.add("takes-drops");
  part(".invitation").hidden = false;
})();
