// The page's address and its HTML as it is shown: with what open shadow roots hold in their place.
// `frames` has, for each frame that holds content, its element followed by its address and HTML.
(limit, ...frames) => {
  const framed = new Map();
  for (let i = 0; i < frames.length; i += 2) framed.set(frames[i], frames[i + 1]);
  // Without scripts or styles, and with its addresses made whole.
  function contentOf([url, html]) {
    const inner = Document.parseHTMLUnsafe(html), section = inert.createElement("div");
    const base = URL.parse(inner.querySelector("base[href]")?.getAttribute("href") ?? "", url) ?? url;
    for (const each of inner.querySelectorAll("script:not([type*=json]), style, link")) each.remove();
    for (const name of ["href", "src"]) {
      for (const each of inner.querySelectorAll(`[${name}]`)) {
        each.setAttribute(name, URL.parse(each.getAttribute(name), base) ?? each.getAttribute(name));
      }
    }
    while (inner.body?.firstChild) section.append(inner.body.firstChild);
    return section;
  }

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
      if (framed.has(child)) {
        copy.append(contentOf(framed.get(child)));
        continue;
      }
      if (child.nodeName === "NOFRAMES" && framed.size) continue;
      if (child.nodeName === "FRAMESET" && framed.size) {
        stack.push([child, copy.appendChild(inert.createElement(copy === root ? "body" : "div"))]);
        continue;
      }
      const isLeaf = child.nodeType !== 1 || child.nodeName === "TEMPLATE";
      const added = copy.appendChild(inert.importNode(child, isLeaf));
      if (!isLeaf) stack.push([child, added]);
    }
  }
  const html = (document.doctype ? "<!DOCTYPE html>" : "") + root.outerHTML;
  const ownText = frames.length ? (document.body?.innerText ?? "").trim().length : 0;
  return [document.URL, html.length > limit ? null : html.toWellFormed(), ownText];
}
