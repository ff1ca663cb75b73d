// Runs before the page's own scripts, and tells settling.py how far the page has come.
(() => {
  const LONGEST_TIMER = 10000;
  const BLANK = 25; // characters outside menus
  const PLACEHOLDER = /^\P{L}*(loading|please wait|one moment|lädt|wird geladen|chargement|cargando|caricamento|carregando|laden|загрузка|読み込み中|加载中)(?!\p{L})|\{\{.+\}\}/iu;
  const UNREAD = new Set(["SCRIPT", "STYLE", "NOSCRIPT", "TEMPLATE"]);
  const MENUS = new Set(["NAV", "HEADER", "FOOTER", "ASIDE"]);
  const timers = new Set(); // that have yet to fire for the first time
  const later = setTimeout.bind(window);

  for (const kind of ["Timeout", "Interval"]) {
    const set = window[`set${kind}`], clear = window[`clear${kind}`];
    window[`set${kind}`] = function (action, delay, ...rest) {
      const id = set.call(window, action, delay, ...rest);
      if (!(delay > LONGEST_TIMER)) {
        timers.add(id);
        later(() => timers.delete(id), delay);
      }
      return id;
    };
    window[`clear${kind}`] = function (id) {
      timers.delete(id);
      clear.call(window, id);
    };
  }

  function look(selector, forPicture) {
    let hash = 0, size = 0, hasPlaceholder = false, hasSelector = !selector;
    const stack = [[document, false]];
    while (stack.length) {
      const [parent, inMenu] = stack.pop();
      if (!hasSelector && parent.nodeType !== 1) hasSelector = !!parent.querySelector(selector);
      for (let node = parent.firstChild; node; node = node.nextSibling) {
        if (node.nodeType === 1 && !UNREAD.has(node.tagName)) {
          const isMenu = inMenu || MENUS.has(node.tagName) || node.tagName === "HEAD";
          stack.push([node, isMenu]);
          if (node.shadowRoot) stack.push([node.shadowRoot, isMenu]);
          if (node.getAttribute("aria-busy") === "true") hasPlaceholder = true;
          if (forPicture && node.loading === "lazy") node.loading = "eager";
        } else if (node.nodeType === 3) {
          // A clock or a counter is no news.
          const text = node.data.trim().replace(/\d+/g, "0");
          for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
          if (inMenu || !text) continue;
          if (text.length < 60 && PLACEHOLDER.test(text) && parent.checkVisibility?.()) {
            hasPlaceholder = true;
          } else size += text.length;
        }
      }
    }
    const refresh = document.querySelector('meta[http-equiv="refresh" i]');
    const hasTimers = timers.size > 0 || (!!refresh && parseFloat(refresh.content) <= 2);
    const isParsed = document.readyState !== "loading";
    const origin = performance.timeOrigin;
    return [origin, hash, isParsed, size < BLANK, hasPlaceholder, hasTimers, hasSelector];
  }

  Object.defineProperty(window, "__batchscraper", { value: look });
})();
