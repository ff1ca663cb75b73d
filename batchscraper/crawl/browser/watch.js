// Runs before the page's own scripts, and tells readiness.py how far the page has come.
(() => {
  const LONGEST_TIMER = 10000;
  const REPEATS = 3;
  const BLANK = 25; // characters outside menus
  const PLACEHOLDER = /^\P{L}*(loading|please wait|one moment|lädt|wird geladen|chargement|cargando|caricamento|carregando|laden|загрузка|読み込み中|加载中)(?!\p{L})|\{\{.+\}\}/iu;
  const UNREAD = new Set(["SCRIPT", "STYLE", "NOSCRIPT", "TEMPLATE"]);
  const MENUS = new Set(["NAV", "HEADER", "FOOTER", "ASIDE"]);
  const MORE = /^\P{L}*(load \d* ?more(?! (comments|reviews|replies))|(show|view|see) \d* ?more (results|products|items|posts|articles|jobs)|mehr laden|weitere \p{L}+ laden|charger plus|cargar más|carica altr[io]|carregar mais|meer laden|загрузить ещ[её]|加载更多)(?!\p{L})/iu;
  const ASIDE = "nav, aside, footer, dialog, [role=dialog], #comments, .comments, #reviews, .reviews, [class*=related]";
  const NO_CONTENT = /(^|[^a-z])(ads?|advert\w*|sponsor\w*|autoplay|video|player|chat|consent|cookies?|\w*captcha|comments?|disqus|newsletter)([^a-z]|$)/i;
  const EMBEDS = /^https?:\/\/([^/]*\.)?(youtube(-nocookie)?|vimeo|doubleclick|googlesyndication|facebook|openstreetmap)\.|^https?:\/\/[^/]*google\.[^/]*\/maps/;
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

  // A page that listens for neither of these is not scrolled through.
  let watchesScroll = false;
  const { observe } = IntersectionObserver.prototype, { addEventListener } = EventTarget.prototype;
  IntersectionObserver.prototype.observe = function (element) {
    watchesScroll = true;
    return observe.call(this, element);
  };
  EventTarget.prototype.addEventListener = function (type) {
    if (type === "scroll" || type === "scrollend") watchesScroll = true;
    return addEventListener.apply(this, arguments);
  };

  // The window, or in an app whose window stands still, the largest element that scrolls.
  function scroller() {
    const root = document.scrollingElement ?? document.documentElement;
    if (root.scrollHeight > innerHeight + 50) return root;
    let best = root, area = (innerWidth * innerHeight) / 8;
    for (const each of document.querySelectorAll("body, div, main, section, ul, ol")) {
      if (each.scrollHeight <= each.clientHeight || each.clientWidth * each.clientHeight < area) continue;
      if (!/auto|scroll/.test(getComputedStyle(each).overflowY)) continue;
      [best, area] = [each, each.clientWidth * each.clientHeight];
    }
    return best;
  }

  function scroll(left, top, box = scroller()) {
    const [x, y] = [box.scrollLeft, box.scrollTop];
    box.scrollBy({ left, top, behavior: "instant" });
    return box.scrollLeft !== x || box.scrollTop !== y;
  }

  // A screen at a time, each shown for a frame, to what is now the end. Returns whether it got there.
  async function scrollThrough(milliseconds) {
    const until = performance.now() + milliseconds, box = scroller(), end = box.scrollHeight;
    const step = Math.min(box.clientHeight, innerHeight);
    while (box.scrollTop + step < end && scroll(0, step, box)) {
      await new Promise(next => { requestAnimationFrame(() => later(next)); later(next, 200); });
      if (performance.now() > until) return false;
    }
    return true;
  }

  function offersMore() {
    return [...document.querySelectorAll("button, a, [role=button], input[type=button]")].some(each =>
      MORE.test((each.textContent || each.value || "").trim().slice(0, 60)) &&
      !each.disabled && each.checkVisibility() && !each.closest(ASIDE));
  }

  // Whether a frame is large, in the page's own column, and neither a player nor an advertisement.
  function holdsContent(frame) {
    if (frame.tagName === "FRAME") return true;
    const { width, height } = frame.getBoundingClientRect();
    if (!frame.checkVisibility({ visibilityProperty: true }) || frame.closest(ASIDE)) return false;
    if (width < 300 || height < 100) return false;
    if (NO_CONTENT.test(`${frame.id} ${frame.name} ${frame.title} ${frame.className} ${frame.allow}`)) return false;
    if (EMBEDS.test(frame.src)) return false;
    const isOwn = !frame.src || frame.src.startsWith(`${location.origin}/`);
    return isOwn || (width >= 400 && height >= 300) || document.body.innerText.trim().length < 200;
  }

  function look(selector, forPicture) {
    let hash = 0, exactHash = 0, size = 0, hasFrame = false, hasLazyFrame = false;
    let hasPlaceholder = false, hasSelector = !selector;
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
          if (node.tagName.endsWith("FRAME") && holdsContent(node)) {
            if (node.contentDocument) stack.push([node.contentDocument, isMenu]);
            else hasFrame = true;
            hasLazyFrame ||= node.loading === "lazy";
          }
          if (forPicture && node.loading === "lazy") node.loading = "eager";
        } else if (node.nodeType === 3) {
          // A clock or a counter is no news.
          const text = node.data.trim().replace(/\d+/g, "0");
          for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
          if (inMenu || !text) continue;
          for (let i = 0; i < node.length; i++) exactHash = (exactHash * 31 + node.data.charCodeAt(i)) | 0;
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
    const isBlank = size < BLANK && !hasFrame;
    const listens = watchesScroll || hasLazyFrame || !!(window.onscroll || document.onscroll);
    const mayLoadOnScroll = isParsed && listens && scroller().scrollHeight > scroller().clientHeight;
    return [
      origin, hash, isParsed, isBlank, hasPlaceholder, hasTimers, isTicking, hasSelector,
      size, exactHash, mayLoadOnScroll,
    ];
  }

  const value = Object.freeze({ look, scroll, scrollThrough, offersMore, holdsContent });
  Object.defineProperty(window, "__batchscraper", { value });
})();
