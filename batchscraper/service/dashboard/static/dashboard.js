// Every page works without this. It signs in from a link, and keeps a page up to date.
const one = (selector, root = document) => root.querySelector(selector);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const FOCUSABLE = "a[href], button, select, summary, [tabindex]";

// A fragment reaches neither the server nor its logs, and it survives the redirect to the form.
function signInFromLink() {
  if (!location.hash.startsWith("#key=")) return;
  const key = decodeURIComponent(location.hash.slice("#key=".length));
  history.replaceState(null, "", location.pathname + location.search);
  const form = one("#sign-in");
  if (!form) return;
  form.elements.key.value = key;
  form.submit();
}

const rendered = new Map();

function replace(old, fresh) {
  const html = fresh.outerHTML;
  if (rendered.get(old.id) === html) return;
  // Not while the user is choosing from a list.
  if (old.matches("select:focus")) return;
  rendered.set(old.id, html);
  const focused = [...old.querySelectorAll(FOCUSABLE)].find((each) => each.matches(":focus"));
  const scrolled = one(".scroll", old)?.scrollLeft;
  const openMenu = one("details[open] > summary", old)?.textContent;
  old.replaceWith(fresh);
  if (scrolled) one(".scroll", fresh)?.scrollTo(scrolled, 0);
  for (const each of fresh.querySelectorAll("summary")) {
    each.parentElement.open = each.textContent === openMenu;
  }
  // A button that took another's place must not get its key press.
  const name = (each) => each.getAttribute("href") ?? each.ariaLabel ?? each.textContent;
  const same = (each) => focused && each.tagName === focused.tagName && name(each) === name(focused);
  [...fresh.querySelectorAll(FOCUSABLE)].find(same)?.focus({ preventScroll: true });
}

async function update(address) {
  const response = await fetch(address);
  // Signed out, or the batch is gone: the page itself says so.
  if (response.redirected || response.status === 404) return location.assign(address);
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const old = document.getElementById(fresh.id);
    if (old) replace(old, fresh);
  }
}

async function keepUpToDate() {
  for (const each of document.querySelectorAll("[data-live]")) rendered.set(each.id, each.outerHTML);
  let address = one("[data-source]")?.dataset.source ?? location.pathname + location.search;
  let took = 0;
  while (one("[data-refresh], [data-rest]")) {
    // A long list is searched a part at a time.
    const rest = one("#offline").hidden && one("[data-rest]");
    if (rest) address = rest.href;
    else await pause(Math.max(700, 2 * took));
    while (document.hidden) await pause(300);
    const began = performance.now();
    one("#offline").hidden = await update(address).then(() => true, () => false);
    took = performance.now() - began;
  }
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details[open]")) menu.open = menu.contains(except);
}

addEventListener("hashchange", signInFromLink);
addEventListener("click", (event) => closeMenus(event.target));
addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  one("details[open] > summary")?.focus();
  closeMenus(null);
});

// Arrow keys change a closed list at each step, so only a choice by pointer is applied at once.
let usesKeyboard = false;
addEventListener("keydown", () => (usesKeyboard = true));
addEventListener("pointerdown", () => (usesKeyboard = false));
addEventListener("change", ({ target }) => {
  if (target.dataset.presses && !usesKeyboard) one(`#${target.dataset.presses}`)?.click();
  if (target.dataset.maxBytes) {
    const limit = Number(target.dataset.maxBytes);
    const isLarge = target.files[0]?.size > limit - 10_000;
    target.setCustomValidity(isLarge ? `A list may have ${limit / 1e6} MB here.` : "");
    target.reportValidity();
  }
});

// A double click must not start two batches.
addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

signInFromLink();
keepUpToDate();
