// A long file's page holds only its first block of lines. This asks for the rest, and later for those that changed.

import { morph } from "./morph.js";
import { contextOf, documentIn, requestPiece } from "./turns.js";

/** @param {HTMLElement} code */
function staleBlocksOf(code) {
  /** @type {Record<number, string | undefined>} those of the blocks that have comments */
  const stamps = JSON.parse(code.dataset.stamps ?? "{}");
  const blocks = Array.from(/** @type {HTMLCollectionOf<HTMLElement>} */ (code.children));
  return blocks.flatMap((block, number) => (block.dataset.stamp === (stamps[number] ?? code.dataset.stamp) ? [] : [number]));
}

/** Empty blocks give the file its length at once. */
export function reserveBlocks() {
  const code = document.getElementById("code");
  while (code && code.children.length < Number(code.dataset.blocks ?? 0)) {
    code.append(Object.assign(document.createElement("div"), { id: `block-${code.children.length}`, className: "block" }));
  }
}

/** @returns {Promise<(() => void) | null>} what puts the blocks in their places, if any were lacking */
export async function fetchBlocks() {
  const code = document.getElementById("code");
  const stale = code?.dataset.blocks ? staleBlocksOf(code) : [];
  if (!code || stale.length === 0) return null;
  const { file, version } = contextOf();
  const stamps = code.dataset.stamps;
  const fresh = await documentIn(await requestPiece("lines", { part: file, blocks: stale.join(",") }));
  // The page has moved on meanwhile, and has asked for its own.
  if (!code.isConnected || code.dataset.stamps !== stamps || contextOf().version !== version) return null;
  return () => {
    for (const block of Array.from(fresh.body.children)) {
      const old = document.getElementById(block.id);
      if (old) morph(old, block);
    }
  };
}

/** @param {string} hash such as `#L12` */
export function goToLine(hash) {
  const line = document.getElementById(hash.slice(1));
  document.querySelector(".line.found")?.classList.remove("found");
  line?.classList.add("found");
  line?.scrollIntoView({ block: "center" });
  line?.querySelector("button")?.focus({ preventScroll: true });
}
