"use strict";
// Without this script the page is one long document. It adds a view at a time, the filters, and the live updates.
// The address is the only state: `#board?status=Failed`, `#item-P1.M2.T1.S1`, `#prd?show=changed&line=40`.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const itemLink = (id) => make("a", { className: "id", href: `#item-${encodeURI(id)}` }, id);
const FILTERED_VIEWS = ["board", "tree"];
const MOST_ELSEWHERE = 50;
const POLL_MS = 400;

const main = document.querySelector("main");
// As the server sent them, for an update to tell which parts have changed.
const sent = new Map("live" in document.body.dataset ? [...main.children].map((part) => [part.id, part.outerHTML]) : []);
const problem = make("p", { className: "notice", role: "alert", hidden: true });
const connection = make("p", { className: "notice floating", role: "alert", hidden: true });
const elsewhere = make("div", { className: "panel", id: "elsewhere", hidden: true });
main.before(problem, connection);
main.after(elsewhere);
const pageTitle = document.title;
let searchTexts = new Map();
let lastPages = new Map();
let paragraphs;
let shownView;

// The address

function readAddress() {
  const [place, ...query] = location.hash.slice(1).split("?");
  let name = place;
  try {
    name = decodeURIComponent(place);
  } catch {} // it then names nothing, which is said
  return { name, query: new URLSearchParams(query.join("?")) };
}

function canonicalId(typed) {
  const [, session = "", id] = typed.match(/^(.*\/)?(.*)$/s);
  if (!/^(\d+(\.\d+){0,3}|p\d+(\.?m\d+(\.?t\d+(\.?s\d+)?)?)?)$/i.test(id)) return null;
  return session + id.match(/\d+/g).map((number, level) => "PMTS"[level] + Number(number)).join(".");
}

function find(name) {
  if (!name) return byId("overview");
  const own = byId(name) ?? all("[data-name]").find((page) => page.dataset.name === name);
  if (own) return own;
  const [, kind, typed] = name.replace(/(?<=^\w+-|bugfix\/)\d+(?=\/|$)/g, (number) => number.padStart(3, "0")).match(/^(\w*)-?(.*)$/s);
  if (kind === "session") return byId(`session-${typed}`);
  if (kind !== "item") return null;
  // An id with a session leads where that session's page says.
  const [, session, id] = canonicalId(typed)?.match(/^(?:(.*)\/)?(.*)$/) ?? [];
  const rows = session && byId(`session-${session}`) ? all(".outline a", byId(`session-${session}`)) : [];
  const row = rows.find((link) => link.textContent.split("/").at(-1) === id);
  return byId(row ? decodeURIComponent(row.hash.slice(1)) : `item-${session ? "" : id}`);
}

function complainOf(name) {
  const branches = all(".page").filter((page) => page.id.startsWith(`${name}_`) && !page.id.includes("/"));
  const hint = branches.length ? ` Its lineage has ${branches.map((page) => page.id.slice(8)).join(" and ")}.` : "";
  return `This page has nothing at “#${name}”, so here is the overview.${hint}`;
}

function go(hash) {
  rememberPlace();
  if (hash !== location.hash) history.pushState(null, "", hash);
  arrive();
}

function rememberPlace() {
  history.replaceState({ top: scrollY }, "");
}

// Views

function draw() {
  const { name, query } = readAddress();
  const target = find(name);
  const view = target?.closest(".view") ?? byId("overview");
  const complaints = target?.closest(".view") ? [] : [complainOf(name)];
  if (shownView) shownView.hidden = true;
  (shownView = view).hidden = false;
  const isFiltered = FILTERED_VIEWS.includes(view.id);
  byId("filters").hidden = !isFiltered;
  elsewhere.hidden = true;
  if (isFiltered) complaints.push(...filterWork(query));
  if (view.id === "prd") complaints.push(...filterPrd(query.get("show") ?? ""));
  for (const link of all("nav a")) {
    const [place] = link.hash.slice(1).split("?");
    link.ariaCurrent = place === view.id ? "page" : null;
    link.setAttribute("href", isFiltered && FILTERED_VIEWS.includes(place) && query.size ? `#${place}?${query}` : `#${place}`);
  }
  for (const passage of all("[data-paragraphs]", view)) fill(passage);
  problem.textContent = complaints.join(" ");
  problem.hidden = !complaints.length;
  document.title = view.matches(".page") ? `${view.querySelector("h3").textContent} – ${pageTitle}` : pageTitle;
  return view.id === "prd" && query.has("line") ? blockAt(Number(query.get("line"))) : target;
}

function arrive() {
  const target = draw();
  const place = history.state?.top;
  for (const earlier of all(".pointed")) earlier.classList.remove("pointed");
  if (target?.dataset.line) target.classList.add("pointed");
  if (place !== undefined) return scrollTo(0, place);
  if (!target || !shownView.contains(target) || target === shownView) {
    // A view's own link keeps the focus, so that Tab goes on to the filters.
    if (!document.activeElement?.closest("nav")) shownView.focus({ preventScroll: true });
    return scrollTo(0, 0);
  }
  for (let above = target.closest("details"); above; above = above.parentElement.closest("details")) above.open = true;
  target.scrollIntoView();
}

function fill(passage) {
  paragraphs ??= JSON.parse(byId("texts").textContent);
  const runs = passage.dataset.paragraphs.split(" ").map((run) => run.split("-").map(Number));
  passage.textContent = runs.flatMap(([first, last]) => paragraphs.slice(first, last + 1)).join("\n\n");
  delete passage.dataset.paragraphs;
}

// The filters of the board and the tree

const controls = () => all("input, select", byId("filters"));

function filterWork(query) {
  const complaints = [];
  const tests = [];
  for (const control of controls()) {
    const { name, type } = control;
    const value = query.get(name) ?? "";
    if (type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value;
    if (!value || name === "words") continue;
    if (type === "checkbox") tests.push((row) => name in row.dataset);
    else if (control.value === value) tests.push((row) => row.dataset[name].split("|").includes(value));
    else {
      complaints.push(`The filter “${name}” has no “${value}”, so it is left out.`);
      control.value = "";
    }
  }
  const unknown = [...query.keys()].filter((name) => !byId("filters").elements[name]);
  complaints.push(...unknown.map((name) => `There is no filter “${name}”.`));
  const terms = (query.get("words") ?? "").toLowerCase().split(/\s+/).filter(Boolean).map(searchFor);
  const isFound = (id) => terms.every((term) => term(id));
  const isNarrowed = Boolean(terms.length || tests.length);
  for (const row of all("[data-item]")) row.hidden = !(tests.every((test) => test(row)) && isFound(row.dataset.item));
  for (const branch of all(".branch")) {
    branch.hidden = isNarrowed && !branch.querySelector(".leaf:not([hidden])");
    branch.open ||= isNarrowed && !branch.hidden;
  }
  countWork(isNarrowed);
  if (terms.length) listElsewhere(isFound);
  return complaints;
}

function searchFor(term) {
  const id = canonicalId(term);
  const isUnder = (other) => `/${other}.`.includes(`/${id}.`);
  // A lone number is more often a word, and so is an id that nothing has, such as the version 2.4.
  if (id && /\D/.test(term) && itemIds().some(isUnder)) return isUnder;
  return (other) => searchText(other).includes(term);
}

const itemIds = () => all("[id^=item-]").map((page) => page.id.slice(5));

function searchText(id) {
  if (!searchTexts.has(id)) {
    const parts = all(".name, .parent, .scope, .note, .error, .who, .file", byId(`item-${id}`)).map((part) => part.textContent);
    searchTexts.set(id, [id, ...parts].join("\n").toLowerCase());
  }
  return searchTexts.get(id);
}

function countWork(isNarrowed) {
  for (const column of all(".column")) {
    const count = all(".card:not([hidden])", column).length;
    column.querySelector(".tally").textContent = count;
    column.hidden = isNarrowed && !count;
  }
  const live = all(".card:not([data-status=Obsolete])");
  const obsolete = all(".card[data-status=Obsolete]:not([hidden])").length;
  const bugs = live.filter((card) => card.dataset.only?.split("|").includes("plan") === false).length;
  byId("filters").elements.matches.value =
    `${live.filter((card) => !card.hidden).length} of ${live.length} subtasks` +
    (bugs ? ` (${live.length - bugs} for the PRD, ${bugs} for bugs)` : "") +
    (obsolete ? `, and ${obsolete} obsolete` : "");
}

function listElsewhere(isFound) {
  const onBoard = new Set(all(".card").map((card) => card.dataset.item));
  const found = itemIds().filter((id) => /\.S\d+$/.test(id) && !onBoard.has(id) && isFound(id));
  const rows = found.slice(0, MOST_ELSEWHERE).map((id) => {
    const [name, status] = all("h3 .name, h3 .chip", byId(`item-${id}`));
    return make("li", { className: "entry" }, make("span", {}, itemLink(id), ` ${name.textContent}`), status.cloneNode(true));
  });
  const heading = `Found in other sessions: ${found.length}${found.length > rows.length ? `, of which these are the newest` : ""}`;
  elsewhere.replaceChildren(make("h3", {}, heading), make("ul", { className: "entries" }, ...rows));
  elsewhere.hidden = !found.length;
}

function takeFilters() {
  const chosen = controls().filter((control) => (control.type === "checkbox" ? control.checked : control.value));
  const query = new URLSearchParams(chosen.map(({ name, type, value }) => [name, type === "checkbox" ? "1" : value]));
  history.replaceState(history.state, "", `#${shownView.id}${query.size ? `?${query}` : ""}`);
  draw();
}

// The PRD

function filterPrd(wanted) {
  const choices = all("[data-show]");
  const isKnown = !wanted || choices.some((choice) => choice.dataset.show === wanted);
  const state = isKnown ? wanted : "";
  for (const choice of choices) choice.ariaCurrent = choice.dataset.show === state ? "true" : null;
  const isKept = (block) => !state || block.matches(`.mark.${state}`) || Boolean(block.querySelector(`.mark.${state}`));
  for (const block of all(".prose > *, .prose li, .prose tbody tr")) {
    block.hidden = !isKept(block) && !block.parentElement.closest(`.mark.${state || "none"}`);
  }
  const headings = [];
  for (const block of all(".prose > *")) {
    const level = Number(block.dataset.level);
    while (level <= Number(headings.at(-1)?.dataset.level)) headings.pop();
    if (!block.hidden) for (const heading of headings) heading.hidden = false;
    if (level) headings.push(block);
  }
  for (const entry of all("#contents li")) {
    const link = entry.firstElementChild;
    const line = link.hash.match(/line=(\d+)/)[1];
    link.setAttribute("href", `#prd?${state && `show=${state}&`}line=${line}`);
    entry.hidden = Boolean(document.querySelector(`.prose > [data-line="${line}"]`)?.hidden);
  }
  if (byId("no-requirement")) byId("no-requirement").hidden = !state || Boolean(document.querySelector(`.mark.${state}`));
  return isKnown ? [] : [`No requirement can be “${wanted}”, so here is the whole PRD.`];
}

const blockAt = (line) => all(".prose [data-line]").findLast((block) => Number(block.dataset.line) <= line);

function traceEdges({ target }) {
  if (!target.closest?.("#dependencies")) return;
  const item = target.closest("li");
  const row = String(item && [...item.parentElement.children].indexOf(item));
  for (const edge of all("#dependencies .traced")) edge.classList.remove("traced");
  for (const edge of all(`#dependencies [data-rows~="${row}"]`)) edge.classList.add("traced");
}

// The live board

async function poll(tag) {
  try {
    if (!document.hidden) {
      const answer = await fetch("/", { cache: "no-store", headers: tag ? { "If-None-Match": tag } : {} });
      const text = await answer.text();
      if (answer.ok) update(new DOMParser().parseFromString(withoutSamePages(text), "text/html"));
      if (answer.status !== 304) tellOfConnection(answer.ok ? "" : `This is the plan as it last could be read. ${text}`);
      tag = answer.headers.get("ETag");
    }
  } catch {
    tellOfConnection("The board has stopped, so this page no longer follows the plan. Run `planner board` again.");
    tag = null;
  }
  setTimeout(poll, POLL_MS, tag);
}

function withoutSamePages(html) {
  // Most of a large page is items that have not changed, and parsing those would be most of the delay.
  const before = lastPages;
  lastPages = new Map();
  return html.replace(/<section id="((?:item|session)-[^"]*)".*?<\/section>/gs, (page, id) => {
    lastPages.set(id, page);
    return before.get(id) === page ? `<section id="${id}" data-same></section>` : page;
  });
}

function tellOfConnection(text) {
  connection.textContent = text;
  connection.hidden = !text;
}

function update(fresh) {
  const restorePlace = holdPlace();
  const isOpen = new Map(all("details[id]").map((details) => [details.id, details.open]));
  document.querySelector("header").replaceWith(fresh.querySelector("header"));
  const parts = [...fresh.querySelector("main").children];
  const ids = new Set(parts.map((part) => part.id));
  for (const gone of [...main.children].filter((part) => !ids.has(part.id))) gone.remove();
  let previous;
  for (const part of parts) {
    const [old, html] = [byId(part.id), part.outerHTML];
    if (!("same" in part.dataset) && (!old || sent.get(part.id) !== html)) {
      sent.set(part.id, html);
      part.hidden ||= part.matches(".view");
      for (const details of all("details[id]", part)) details.open = isOpen.get(details.id) ?? details.open;
      if (old) old.replaceWith(part);
      else previous.after(part);
    }
    previous = byId(part.id);
  }
  searchTexts = new Map();
  paragraphs = undefined;
  draw();
  restorePlace();
}

function holdPlace() {
  // The first row in sight stays where it is, unless it is a card that has changed its column.
  const keyOf = (row) => `${row.id} ${row.dataset.item} ${row.dataset.line} ${row.matches(".card") && row.dataset.status}`;
  const rows = () => all("[data-item], [data-line], details[id]", shownView).filter((row) => row.offsetParent);
  const inSight = rows()
    .map((row) => [keyOf(row), row.getBoundingClientRect().top])
    .filter(([, top]) => top >= 0 && top < innerHeight);
  const [top, focused] = [scrollY, document.activeElement];
  return () => {
    scrollTo(0, top);
    const now = new Map(rows().map((row) => [keyOf(row), row]));
    const [key, offset] = inSight.find(([key]) => now.has(key)) ?? [];
    if (key && top) scrollBy(0, now.get(key).getBoundingClientRect().top - offset);
    if (focused.isConnected) return;
    const twin = focused.name ? byId("filters").elements[focused.name] : all("a", shownView).find((link) => link.href === focused.href);
    twin?.focus({ preventScroll: true });
  };
}

// Events are taken on the document, as an update replaces the parts beneath it.

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go(link.hash);
  } else if (event.target.matches("[data-ids]")) {
    event.target.replaceWith(...event.target.dataset.ids.split(" ").flatMap((id) => [itemLink(id), " "]));
  } else if (event.target.name === "clear") {
    byId("filters").reset();
    takeFilters();
  }
});
document.addEventListener("input", takeFilters);
document.addEventListener("submit", (event) => event.preventDefault());
for (const type of ["mouseover", "focusin"]) document.addEventListener(type, traceEdges);
addEventListener("popstate", arrive);
addEventListener("scrollend", rememberPlace);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.name === "words" || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (byId("filters").hidden) go("#board");
  byId("filters").elements.words.focus();
});
history.scrollRestoration = "manual";
for (const view of all(".view")) view.hidden = true;
if (byId("contents") && innerWidth <= 760) byId("contents").open = false;
document.documentElement.classList.add("scripted");
arrive();
if (sent.size) poll();
