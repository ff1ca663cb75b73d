// Everything from the API is written with textContent: names and reasons come from strangers.

const REFRESH_MS = 1000;
const PAGE_SIZE = 20;
const element = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");

const cards = new Map();
const cursors = []; // of the older pages that the user has opened
let nextCursor;
let refreshes = 0;
let timer;

async function api(path, body) {
  const response = await fetch(`v1/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${sessionStorage.key}` },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The service does not answer.");
  });
  if (response.status === 401) {
    signOut();
    throw new Error("That is not this service's key.");
  }
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

const json = async (path, body) => (await api(path, body)).json();

function signIn(key) {
  // A header cannot carry other characters, and no key has them.
  sessionStorage.key = key.trim().replace(/[^ -~]/g, "?");
  refresh();
}

function signOut() {
  sessionStorage.removeItem("key");
  element("desk").hidden = true;
  element("sign-in").hidden = false;
}

async function refresh() {
  clearTimeout(timer);
  const turn = ++refreshes;
  let trouble = "";
  try {
    if (!element("contract").length) {
      const { contracts } = await json("contracts");
      element("contract").replaceChildren(...contracts.map(({ name }) => new Option(name)));
    }
    const cursor = cursors.length ? `&cursor=${cursors.at(-1)}` : "";
    const page = await json(`batches?limit=${PAGE_SIZE}${cursor}`);
    if (turn === refreshes) showPage(page);
  } catch (error) {
    trouble = error.message;
  }
  if (turn !== refreshes) return;
  element("trouble").textContent = trouble;
  element("trouble").hidden = !trouble;
  if (sessionStorage.key) timer = setTimeout(refresh, REFRESH_MS);
}

function showPage({ batches, cursor }) {
  nextCursor = cursor;
  element("sign-in").hidden = true;
  element("desk").hidden = false;
  element("empty").hidden = batches.length > 0;
  element("older").hidden = !cursor;
  element("newer").hidden = !cursors.length;
  for (const [id, card] of cards) {
    if (!batches.some((batch) => batch.id === id)) {
      card.remove();
      cards.delete(id);
    }
  }
  // Cards that stay are left in place, so that focus and selection survive a refresh.
  const list = element("batches");
  batches.forEach((batch, index) => {
    if (!cards.has(batch.id)) {
      cards.set(batch.id, newCard(batch.id));
      list.insertBefore(cards.get(batch.id), list.children[index] ?? null);
    }
    showBatch(cards.get(batch.id), batch);
  });
}

function showBatch(card, batch) {
  const part = (name) => card.querySelector(`[data-part="${name}"]`);
  const running = batch.status === "in_progress";
  const stopped = batch.stopped_by === "cancelled" ? "cancelled" : `stopped: ${batch.stopped_by}`;
  const texts = {
    name: batch.name,
    state: running ? "in progress" : batch.stopped_by ? stopped : "completed",
    about: `${batch.parser} · ${new Date(batch.created).toLocaleString()} · ${batch.id}`,
    counts:
      `${number(batch.completed_urls)} of ${number(batch.total_urls)} rows: ` +
      `${number(batch.succeeded)} succeeded, ${number(batch.failed)} failed`,
    reasons: Object.entries(batch.by_reason)
      .map(([reason, rows]) => `${reason} ${number(rows)}`)
      .join(" · "),
    waiting: batch.waiting_for ?? "",
  };
  for (const [name, text] of Object.entries(texts)) {
    if (part(name).textContent !== text) part(name).textContent = text;
  }
  const percent = (rows) => (100 * rows) / (batch.total_urls || 1);
  part("state").classList.toggle("running", running);
  part("good").style.width = `${percent(batch.succeeded)}%`;
  part("bad").style.width = `${percent(batch.failed)}%`;
  card.querySelector(".bar").ariaValueNow = Math.floor(percent(batch.completed_urls));
  card.querySelector('[data-action="cancel"]').hidden = !running;
  card.querySelector('[data-action="retry"]').hidden = running || !batch.failed;
}

// Each may return a sentence for the user.
const ACTIONS = {
  async cancel(id) {
    await api(`batches/${id}/cancel`, {});
  },
  async retry(id) {
    const { retried_rows } = await json(`batches/${id}/retry`, {});
    if (!retried_rows) return "None of these failures would go away by asking again.";
  },
  async report(id) {
    const page = await (await api(`batches/${id}/report.html`)).text();
    // In such a frame, a link within the page would lead to the dashboard's own address.
    const linked = page.replaceAll('<a href="#', '<a href="about:srcdoc#');
    element("report").querySelector("iframe").srcdoc = linked;
    element("report").showModal();
  },
  csv: (id) => download(id, "csv"),
  jsonl: (id) => download(id, "jsonl"),
};

async function download(id, ending) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await api(`batches/${id}/results.${ending}`)).blob());
  link.download = `${id}.${ending}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function newCard(id) {
  const card = element("batch").content.firstElementChild.cloneNode(true);
  const note = card.querySelector('[data-part="note"]');
  for (const button of card.querySelectorAll("button")) {
    button.onclick = () => act(button, note, () => ACTIONS[button.dataset.action](id));
  }
  return card;
}

async function act(button, note, action) {
  button.disabled = true;
  try {
    note.textContent = (await action()) ?? "";
    note.className = "";
  } catch (error) {
    note.textContent = error.message;
    note.className = "bad";
  }
  button.disabled = false;
  if (sessionStorage.key) refresh();
}

async function submitList() {
  const { accepted, cached, rejected } = await json("batches", {
    list: element("list").value,
    name: element("name").value.trim() || "pasted list",
    contract: element("contract").value,
    url_column: element("column").value.trim() || null,
  });
  element("list").value = "";
  cursors.length = 0;
  return `${number(accepted)} accepted, ${number(cached)} cached, ${number(rejected)} rejected.`;
}

function takeKeyFromAddress() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return false;
  history.replaceState(null, "", location.pathname);
  signIn(key);
  return true;
}

element("sign-in").onsubmit = (event) => {
  event.preventDefault();
  signIn(element("key").value);
};
element("submit").onsubmit = (event) => {
  event.preventDefault();
  act(event.target.querySelector("button"), element("receipt"), submitList);
};
element("older").onclick = () => {
  cursors.push(nextCursor);
  refresh();
};
element("newer").onclick = () => {
  cursors.pop();
  refresh();
};
window.onhashchange = takeKeyFromAddress;

if (!takeKeyFromAddress()) {
  if (sessionStorage.key) refresh();
  else signOut();
}
