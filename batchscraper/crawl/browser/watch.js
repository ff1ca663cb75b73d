// Runs before the page's own scripts, and tells readiness.py how far the page has come.
(() => {
  const LONGEST_TIMER = 10000;
  const REPEATS = 3;
  const BLANK = 25; // characters outside menus
  const PLACEHOLDER = /^\P{L}*(loading|please wait|one moment|lädt|wird geladen|chargement|cargando|caricamento|carregando|laden|загрузка|読み込み中|加载中)(?!\p{L})|\{\{.+\}\}/iu;
  const UNREAD = new Set(["SCRIPT", "STYLE", "NOSCRIPT", "TEMPLATE"]);
  const MENUS = new Set(["NAV", "HEADER", "FOOTER", "ASIDE"]);
  const later = setTimeout.bind(window);
  const timers = new Set(); // that have yet to fire, and are not the same one over again
  const ticking = new Set(); // all that will fire
  const armed = new Map(); // how often each was

  for (const kind of ["Timeout", "Interval"]) {
    const set = window[`set${kind}`], clear = window[`clear${kind}`];
    window[`set${kind}`] = function (action, delay, ...rest) {
      const id = set.call(window, action, delay, ...rest);
      if (delay > LONGEST_TIMER) return id;
      const name = `${delay} ${String(action).slice(0, 200)}`;
      armed.set(name, (armed.get(name) ?? 0) + 1);
      if (armed.get(name) <= REPEATS) timers.add(id);
      ticking.add(id);
      later(() => {
        timers.delete(id);
        if (kind === "Timeout") ticking.delete(id);
      }, delay);
      return id;
    };
    window[`clear${kind}`] = function (id) {
      timers.delete(id);
      ticking.delete(id);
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
    const refreshIn = 1000 * parseFloat(refresh?.content);
    const hasTimers = timers.size > 0 || refreshIn <= 2000;
    const isTicking = ticking.size > 0 || refreshIn <= LONGEST_TIMER;
    const isParsed = document.readyState !== "loading";
    const origin = performance.timeOrigin;
    return [origin, hash, isParsed, size < BLANK, hasPlaceholder, hasTimers, isTicking, hasSelector];
  }

  Object.defineProperty(window, "__batchscraper", { value: look });
})();
