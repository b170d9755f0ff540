// Keeps parts of a page current. An element with an `id` and `data-live="SECONDS"` is replaced by the same element of a
// fresh copy of the page, or of the address in its `data-live-from`. It stops once the fresh one has no `data-live`.
// A screen reader is told the text of the `data-announce` elements in it, or else its start, when that changes.
"use strict";

(() => {
  if (document.getElementById("live-news")) return;

  const LONGEST_PAUSE = 30;
  const LONGEST_NEWS = 200;
  const FOCUSABLE = "a[href], button, input, select, textarea, summary, [tabindex]";

  const news = Object.assign(document.createElement("p"), { id: "live-news", className: "unseen-label" });
  news.setAttribute("role", "status");
  document.body.append(news);

  /** @param {number} seconds */
  const pause = (seconds) => new Promise((done) => setTimeout(done, 1000 * seconds));

  /** @param {Element} field */
  function isEdited(field) {
    if (field instanceof HTMLSelectElement) {
      const first = Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
      return field.options.length > 0 && field.selectedIndex !== first;
    }
    if (field instanceof HTMLInputElement && ["checkbox", "radio"].includes(field.type)) {
      return field.checked !== field.defaultChecked;
    }
    const hasText = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
    return hasText && field.value !== field.defaultValue;
  }

  /** Whether someone is typing in it, has typed what is not yet sent, or has selected some of it.
   * @param {Element} part */
  function isInUse(part) {
    const fields = [...part.querySelectorAll("input, select, textarea")];
    const selection = getSelection();
    const isSelected = selection !== null && !selection.isCollapsed && part.contains(selection.anchorNode);
    return isSelected || fields.some((field) => field === document.activeElement || isEdited(field));
  }

  /** @param {Element} part */
  function newsOf(part) {
    const marked = [...part.querySelectorAll("[data-announce]")];
    const text = (marked.length > 0 ? marked : [part]).map((own) => own.textContent).join(" ");
    return text.replace(/\s+/g, " ").trim().slice(0, LONGEST_NEWS);
  }

  /** What tells a control from its neighbours. Its place would not: rows come and go.
   * @param {Element} control */
  function identityOf(control) {
    const form = control.closest("form");
    const hidden = [...(form?.querySelectorAll("input[type=hidden]") ?? [])].map((own) => own.outerHTML);
    const target = control.getAttribute("href") ?? form?.getAttribute("action");
    return control.id || JSON.stringify([control.tagName, target, hidden, control.textContent]);
  }

  /** It keeps the focus, and which details are open.
   * @param {HTMLElement} old
   * @param {HTMLElement} fresh */
  function replace(old, fresh) {
    /** @param {Element} control */
    const twinOf = (control) =>
      [...fresh.querySelectorAll(FOCUSABLE)].find((other) => identityOf(other) === identityOf(control));
    for (const summary of old.querySelectorAll("details[open] > summary")) {
      twinOf(summary)?.parentElement?.setAttribute("open", "");
    }
    const focused = old.contains(document.activeElement) ? document.activeElement : null;
    const heir = focused && (twinOf(focused) ?? fresh);
    if (newsOf(old) !== newsOf(fresh)) news.textContent = newsOf(fresh);
    old.replaceWith(fresh);
    if (heir === fresh) fresh.tabIndex = -1;
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  }

  /** By their addresses. Parts that ask at one time share a request.
   * @type {Map<string, Promise<Document | null>>} */
  const onTheirWay = new Map();

  /** @param {string} address */
  async function fetchPage(address) {
    try {
      const answer = await fetch(address, { headers: { accept: "text/html" } });
      return new DOMParser().parseFromString(await answer.text(), "text/html");
    } catch {
      return null;
    } finally {
      onTheirWay.delete(address);
    }
  }

  /** Null while the server is away, or answers with another page.
   * @param {HTMLElement} part */
  async function freshCopyOf(part) {
    const address = part.dataset.liveFrom ?? location.href;
    if (!onTheirWay.has(address)) onTheirWay.set(address, fetchPage(address));
    return (await onTheirWay.get(address))?.getElementById(part.id) ?? null;
  }

  /** @param {string} id */
  async function keepCurrent(id) {
    let [failures, known] = [0, document.getElementById(id)?.outerHTML];
    for (let part; (part = document.getElementById(id))?.dataset.live; ) {
      const seconds = Math.max(0.5, Number(part.dataset.live) || LONGEST_PAUSE);
      await pause(Math.max(seconds, Math.min(failures, LONGEST_PAUSE)));
      if (document.hidden || isInUse(part)) continue;
      const fresh = await freshCopyOf(part);
      failures = fresh ? 0 : failures + 1;
      if (fresh && fresh.outerHTML !== known && !isInUse(part)) {
        known = fresh.outerHTML;
        replace(part, fresh);
      }
    }
  }

  document.querySelectorAll("[id][data-live]").forEach((part) => keepCurrent(part.id));
})();
