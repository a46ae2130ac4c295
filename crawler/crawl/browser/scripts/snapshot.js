// Writes the DOM as it is shown, with each shadow root in its host.

// What a style sheet hides is a spinner or an unused message if it is this short. A longer text is a closed panel.
const MAX_HIDDEN = 80;

// Nothing loads or runs in a document that has no window.
const inert = document.implementation.createHTMLDocument();

function copy(node, into, isHidden) {
  if (node.nodeType === Node.TEXT_NODE) return into.append(node.data);
  if (node.nodeType !== Node.ELEMENT_NODE) return;
  const name = node.localName;
  // Outside its shadow root, a style would reach the whole page.
  if ((name === "style" || name === "link") && node.getRootNode() !== document) return;
  const isRaw = ["script", "style", "noscript", "template", "head"].includes(name);
  const twin = node instanceof HTMLSlotElement ? into : into.appendChild(inert.importNode(node, isRaw));
  if (isRaw) return;
  const display = isHidden ? "" : getComputedStyle(node).display;
  for (const child of childrenOf(node)) copy(child, twin, isHidden || display === "none");
  if (twin === into || !(node instanceof HTMLElement) || ["html", "body"].includes(name)) return;
  if (display === "none" && twin.textContent.trim() && twin.textContent.trim().length <= MAX_HIDDEN) {
    twin.toggleAttribute("hidden", true);
  } else if (name.includes("-") && /^(block|flex|grid)$/.test(display)) {
    // Nothing else in the markup says that a component stands apart from its neighbours.
    twin.style.display = display;
  }
}

function snapshot() {
  const holder = inert.createElement("div");
  copy(document.documentElement, holder, false);
  // A script can put into an element what would end it when it is read again.
  for (const raw of holder.querySelectorAll("script, style")) {
    raw.textContent = raw.textContent.replace(/<(?=\/script|\/style|!--)/gi, raw.localName === "style" ? "\\3c " : "\\u003c");
  }
  return (document.doctype ? "<!DOCTYPE html>\n" : "") + holder.innerHTML;
}
