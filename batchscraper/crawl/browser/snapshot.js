// The page's address and its HTML as it is shown: with what open shadow roots hold in their place.
(limit) => {
  // Copies in a document without a window load nothing and run nothing.
  const inert = document.implementation.createHTMLDocument("");
  const root = inert.importNode(document.documentElement, false);
  const stack = [[document.documentElement, root]];
  while (stack.length) {
    const [node, copy] = stack.pop();
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    for (const child of assigned.length ? assigned : (node.shadowRoot ?? node).childNodes) {
      // Scripts ran, so nobody sees this; a reader without scripts would take it for content.
      if (child.nodeName === "NOSCRIPT") continue;
      const isLeaf = child.nodeType !== 1 || child.nodeName === "TEMPLATE";
      const added = copy.appendChild(inert.importNode(child, isLeaf));
      if (!isLeaf) stack.push([child, added]);
    }
  }
  const html = (document.doctype ? "<!DOCTYPE html>" : "") + root.outerHTML;
  return [location.href, html.length > limit ? null : html.toWellFormed()];
}
