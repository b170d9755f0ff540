// Makes an element like its new rendering, in place. So focus, scroll, what is typed and what is unfolded all stay.

/** The reader or a script sets these, and the server does not know of them. */
const OWN_ATTRIBUTES = ["open", "aria-valuenow"];

/** @param {Node} node */
const idOf = (node) => (node instanceof Element && node.getAttribute("id")) || "";

/** @param {Node} node a script added it, and takes it away */
const isOwn = (node) => node instanceof Element && node.hasAttribute("data-own") && idOf(node) !== "";

/**
 * @param {Node} old
 * @param {Node} fresh which is taken apart
 */
export function morph(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (OWN_ATTRIBUTES.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  // A long file's blocks are brought up to date one by one.
  if (!old.hasAttribute("data-blocks")) morphChildren(old, fresh);
}

/**
 * Children with an id are matched by it, and the rest by their order.
 * @param {Element} old
 * @param {Element} fresh
 */
function morphChildren(old, fresh) {
  const wanted = new Map(Array.from(fresh.childNodes, (child) => [idOf(child), child.nodeName]));
  /** @type {Map<string, ChildNode>} */
  const named = new Map();
  for (const child of Array.from(old.childNodes).filter((child) => idOf(child) && !isOwn(child))) {
    if (wanted.get(idOf(child)) === child.nodeName) named.set(idOf(child), child);
    else child.remove();
  }

  let next = old.firstChild;
  /** @param {(node: ChildNode) => boolean} isInTheWay */
  const dropWhile = (isInTheWay) => {
    while (next && (isOwn(next) || isInTheWay(next))) {
      const passed = next;
      next = next.nextSibling;
      if (!isOwn(passed)) passed.remove();
    }
  };
  for (const child of Array.from(fresh.childNodes)) {
    const namesake = named.get(idOf(child));
    dropWhile((node) => namesake !== undefined && !idOf(node));
    const fitsNext = next && !idOf(next) && !idOf(child) && next.nodeName === child.nodeName;
    const match = namesake ?? (fitsNext ? next : null);
    if (match && match === next) next = match.nextSibling;
    else old.insertBefore(match ?? child, next);
    if (match) morph(match, child);
  }
  dropWhile(() => true);
}
