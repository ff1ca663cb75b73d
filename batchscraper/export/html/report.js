"use strict";
// Text from lists and pages enters the document only as text nodes.
const PAGE_SIZE = 50;
const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
const data = JSON.parse(byId("data").textContent);
const total = data.kinds.reduce((sum, kind) => sum + kind.rows, 0);
const rows = data.rows.map(
  ([line, url, kind, host, detail, httpStatus, attempts, finalUrl, file, excerpt, errors]) =>
    ({ line, url, kind, host, detail, httpStatus, attempts, finalUrl, file, excerpt, errors }),
);
const filters = ["search", "queue", "kind", "host"].map(byId);
let matching = rows;
let first = 0;

function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function link(text, address) {
  return Object.assign(element("a", "", text), { href: address, target: "_blank" });
}

function evidence(row) {
  const facts = [
    row.httpStatus && `HTTP ${row.httpStatus}`,
    row.attempts && `${row.attempts} ${row.attempts === 1 ? "attempt" : "attempts"}`,
    row.finalUrl && `ended at ${row.finalUrl}`,
  ].filter(Boolean).join(" · ");
  // Only a report that is opened in its folder has the files beside it.
  const file = row.file && location.protocol === "file:" && link("stored text", row.file);
  return element(
    "td", "", row.detail,
    ...row.errors.map((error) => element("div", "", error)),
    row.excerpt && element("blockquote", "", row.excerpt),
    element("small", "", facts, file && " · ", file),
  );
}

function tableRow(row) {
  const { status, reason, queue, step } = data.kinds[row.kind];
  const isWhole = /^https?:\/\//i.test(row.url) && !row.url.endsWith("…");
  return element(
    "tr", "",
    element("td", "", String(row.line)),
    element("td", "", isWhole ? link(row.url, row.url) : row.url),
    element("td", "", element("i", status), reason,
      element("small", "", queue ? `${status} · ${queue} queue` : status)),
    evidence(row),
    element("td", "", step.advice, step.command && element("code", "", step.command)),
  );
}

function show() {
  const page = matching.slice(first, first + PAGE_SIZE);
  byId("rows").replaceChildren(...page.map(tableRow));
  const shown = page.length
    ? `${number(first + 1)}–${number(first + page.length)} of ${number(matching.length)}.`
    : "No row matches.";
  const limit = rows.length < total
    ? ` This report lists ${number(rows.length)} of the ${number(total)} failures, the first of` +
      " each reason; results.csv has all."
    : "";
  byId("count").textContent = shown + limit;
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_SIZE >= matching.length;
}

function searchText(row) {
  const { status, reason } = data.kinds[row.kind];
  return (row.text ??= [row.url, status, reason, row.detail, row.finalUrl, row.excerpt, ...row.errors]
    .join("\n").toLowerCase());
}

function filter() {
  const [search, queue, kind, host] = filters.map((input) => input.value.trim().toLowerCase());
  const words = search.split(/\s+/).filter(Boolean);
  const isWholeHost = host && rows.some((row) => row.host === host);
  matching = rows.filter(
    (row) =>
      (!queue || data.kinds[row.kind].queue === queue) &&
      (!kind || row.kind === Number(kind)) &&
      (isWholeHost ? row.host === host : row.host.includes(host)) &&
      words.every((word) => searchText(row).includes(word)),
  );
  first = 0;
  show();
}

function filterOnly(values) {
  for (const input of filters) input.value = values[input.id] ?? "";
  filter();
}

function turn(pages) {
  first += pages * PAGE_SIZE;
  show();
  byId("failures").scrollIntoView();
}

for (const queue of new Set(data.kinds.map((kind) => kind.queue).filter(Boolean))) {
  byId("queue").add(new Option(queue, queue));
}
data.kinds.forEach(({ status, reason, queue, rows }, index) => {
  byId("kind").add(new Option(`${reason}, ${queue ?? status} (${number(rows)})`, index));
});
for (const input of filters) input.addEventListener("input", filter);
for (const label of document.querySelectorAll("[data-kind], [data-host]")) {
  label.addEventListener("click", () => filterOnly(label.dataset));
}
byId("clear").addEventListener("click", () => filterOnly({}));
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
byId("failures").hidden = total === 0;
filter();
