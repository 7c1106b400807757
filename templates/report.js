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
const SHORTEST_HASH = 4;
const POLL_MS = 200;
const PATIENCE_MS = 60_000;

const main = document.querySelector("main");
const problem = make("p", { className: "notice", role: "alert", hidden: true });
const connection = make("p", { className: "notice floating", role: "alert", hidden: true });
const elsewhere = make("div", { className: "panel", id: "elsewhere", hidden: true });
main.before(problem, connection);
main.after(elsewhere);
const pageTitle = document.title;
let searchTexts = new Map();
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
  if (name === "preview") return byId("deltas"); // no edit is waiting any more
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
  if (view.id === "requirements") complaints.push(...filterRequirements(query.get("show") ?? ""));
  for (const link of all("nav a")) {
    const [place] = link.hash.slice(1).split("?");
    link.ariaCurrent = place === view.id ? "page" : null;
    link.setAttribute("href", isFiltered && FILTERED_VIEWS.includes(place) && query.size ? `#${place}?${query}` : `#${place}`);
  }
  for (const passage of all("[data-paragraphs]", view)) fill(passage);
  problem.textContent = complaints.join(" ");
  problem.hidden = !complaints.length;
  document.title = view.matches(".page") ? `${view.querySelector("h3").textContent} – ${pageTitle}` : pageTitle;
  for (const earlier of all(".pointed")) earlier.classList.remove("pointed");
  if (view.id !== "prd" || !query.has("line")) return target;
  const block = blockAt(Number(query.get("line")));
  block?.classList.add("pointed");
  return block;
}

function arrive() {
  const target = draw();
  const place = history.state?.top;
  if (place !== undefined) return scrollTo(0, place);
  if (!target || !shownView.contains(target) || target === shownView) {
    // A view's own link keeps the focus, so that Tab goes on to the filters.
    if (!document.activeElement?.closest("nav")) shownView.focus({ preventScroll: true });
    return scrollTo(0, 0);
  }
  for (let above = target.closest("details"); above; above = above.parentElement.closest("details")) above.open = true;
  target.scrollIntoView();
}

function wholeText(passage) {
  if (!passage.dataset.paragraphs) return passage.textContent;
  paragraphs ??= JSON.parse(byId("texts").textContent);
  const runs = passage.dataset.paragraphs.split(" ").map((run) => run.split("-").map(Number));
  return runs.flatMap(([first, last]) => paragraphs.slice(first, last + 1)).join("\n\n");
}

function fill(passage) {
  passage.textContent = wholeText(passage);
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
    else if (control.value === value) tests.push((row) => row.dataset[name]?.split("|").includes(value));
    else {
      complaints.push(`The filter “${name}” has no “${value}”, so it is left out.`);
      control.value = "";
    }
  }
  const unknown = [...query.keys()].filter((name) => !byId("filters").elements[name]);
  complaints.push(...unknown.map((name) => `There is no filter “${name}”.`));
  const words = (query.get("words") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const terms = words.map(searchFor);
  const isShown = (row, id) => tests.every((test) => test(row)) && terms.every((term) => term(id));
  const isNarrowed = Boolean(terms.length || tests.length);
  for (const row of all("[data-item]")) row.hidden = !isShown(row, row.dataset.item);
  for (const branch of all(".branch")) {
    branch.hidden = isNarrowed && !branch.querySelector(".leaf:not([hidden])");
    branch.open ||= isNarrowed && !branch.hidden;
  }
  countWork(isNarrowed);
  if (!words.length) return complaints;
  // Text has no status, phase or group, so any other filter leaves the PRD out.
  const inPrd = tests.length ? [] : foundInPrd(words);
  morphChildren(elsewhere, make("div", {}, ...foundInOtherSessions(isShown), ...inPrd));
  elsewhere.hidden = !elsewhere.hasChildNodes();
  return complaints;
}

function searchFor(term) {
  // An id with a session means the item that it leads to, which a later session may have carried on.
  const id = term.includes("/") ? find(`item-${term}`)?.id.slice(5) : canonicalId(term);
  const isUnder = (other) => (term.includes("/") ? `${other}.`.startsWith(`${id}.`) : `/${other}.`.includes(`/${id}.`));
  // A lone number is more often a word, and so is an id that nothing has, such as the version 2.4.
  if (id && /\D/.test(term) && itemIds().some(isUnder)) return isUnder;
  const isHash = term.length >= SHORTEST_HASH && /^[0-9a-f]+$/.test(term);
  const hasCommit = (other) => all(".commit", byId(`item-${other}`)).some((commit) => commit.title.startsWith(term));
  return (other) => searchText(other).includes(term) || (isHash && hasCommit(other));
}

const itemIds = () => all("[id^=item-]").map((page) => page.id.slice(5));

function searchText(id) {
  if (!searchTexts.has(id)) {
    const parts = all(".name, .parent, .scope, .note, .error, .who, .file, .passage pre", byId(`item-${id}`)).map(wholeText);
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

function foundInOtherSessions(isShown) {
  // The chip holds the status. Such work is in none of this board's phases and groups.
  const chipOf = (id) => byId(`item-${id}`).querySelector("h3 .chip");
  const onBoard = new Set(all(".card").map((card) => card.dataset.item));
  const found = itemIds().filter((id) => /\.S\d+$/.test(id) && !onBoard.has(id) && isShown(chipOf(id), id));
  return listOf("Found in other sessions", found, (id) => {
    const title = byId(`item-${id}`).querySelector("h3 .name").textContent;
    return make("li", { className: "entry" }, make("span", {}, itemLink(id), ` ${title}`), chipOf(id).cloneNode(true));
  });
}

function foundInPrd(words) {
  const hasWords = (block) => words.every((word) => proseOf(block).toLowerCase().includes(word));
  const found = all(".prose [data-line]").filter(hasWords);
  return listOf("Found in the PRD", found, (block) => {
    const text = proseOf(block).trim();
    const opening = text.length > 200 ? `${text.slice(0, 200)}…` : text;
    return make("li", {}, make("a", { href: `#prd?line=${block.dataset.line}` }, `Line ${block.dataset.line}`), ` ${opening}`);
  });
}

function proseOf(node) {
  // A block's own words, without its badge and the blocks inside it.
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  return [...node.childNodes].filter((child) => !child.matches?.(".badge, [data-line]")).map(proseOf).join("");
}

function listOf(heading, found, rowOf) {
  if (!found.length) return [];
  const more = found.length > MOST_ELSEWHERE ? `, of which these are the first ${MOST_ELSEWHERE}` : "";
  const rows = found.slice(0, MOST_ELSEWHERE).map(rowOf);
  return [make("h3", {}, `${heading}: ${found.length}${more}`), make("ul", { className: "entries" }, ...rows)];
}

function takeFilters() {
  const chosen = controls().filter((control) => (control.type === "checkbox" ? control.checked : control.value));
  const query = new URLSearchParams(chosen.map(({ name, type, value }) => [name, type === "checkbox" ? "1" : value]));
  history.replaceState(history.state, "", `#${shownView.id}${query.size ? `?${query}` : ""}`);
  draw();
}

// The table of requirements

function filterRequirements(wanted) {
  const choices = all("[data-filter]");
  const isKnown = !wanted || choices.some((choice) => choice.dataset.filter === wanted);
  const filter = isKnown ? wanted : "";
  for (const choice of choices) choice.ariaCurrent = choice.dataset.filter === filter ? "true" : null;
  const rows = all("[data-filters]");
  for (const row of rows) row.hidden = Boolean(filter) && !row.dataset.filters.split(" ").includes(filter);
  if (byId("no-row")) byId("no-row").hidden = rows.some((row) => !row.hidden);
  return isKnown ? [] : [`No requirement can be “${wanted}”, so here are all of them.`];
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
      const headers = tag ? { "If-None-Match": tag, "Changes-Since": tag } : {};
      const answer = await fetch("/", { cache: "no-store", headers, signal: AbortSignal.timeout(PATIENCE_MS) });
      const text = await answer.text();
      if (answer.ok) update(new DOMParser().parseFromString(text, "text/html"));
      if (answer.status !== 304) tellOfConnection(answer.ok ? "" : `This is the plan as it last could be read. ${text}`);
      tag = answer.headers.get("ETag");
    }
  } catch {
    tellOfConnection("The board has stopped, so this page no longer follows the plan. Run `planner board` again.");
    tag = null;
  }
  setTimeout(poll, POLL_MS, tag);
}

function tellOfConnection(trouble) {
  if (connection.textContent !== trouble) connection.textContent = trouble;
  connection.hidden = !trouble;
  if (trouble && byId("liveness")) byId("liveness").textContent = "This page is out of date.";
}

function update(fresh) {
  const restorePlace = holdPlace();
  const previewed = readAddress().name === "preview" && byId("preview")?.dataset.from;
  // Long passages are compared as they are shown, which needs the texts that came with them.
  const texts = fresh.getElementById("texts");
  if (texts && texts.textContent !== byId("texts")?.textContent) paragraphs = JSON.parse(texts.textContent);
  const freshView = fresh.getElementById(shownView.id);
  for (const passage of freshView ? all("[data-paragraphs]", freshView) : []) fill(passage);
  for (const view of all(".view", fresh)) view.hidden = view !== freshView;
  morphChildren(document.querySelector("header"), fresh.querySelector("header"));
  morphChildren(main, fresh.querySelector("main"));
  searchTexts = new Map();
  const delta = previewed && !byId("preview") && all("details[id][data-from]").find((step) => step.dataset.from === previewed);
  if (delta) history.replaceState(history.state, "", `#${encodeURI(delta.id)}`);
  draw();
  restorePlace();
}

// An update changes only the nodes that differ, so the focus, a selection and what was opened all stay.

function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if ("same" in fresh.dataset || old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  morphChildren(old, fresh);
}

const nameOf = (node) => node.id || node.dataset?.item || node.dataset?.requirement;

function morphChildren(parent, freshParent) {
  // An element is known by its name or, with none, by all that it holds. No node is moved, as that would blur it.
  const [olds, freshes] = [parent, freshParent].map((node) => [...node.childNodes]);
  const [oldKeys, freshKeys] = [olds, freshes].map((nodes) => nodes.map((node) => nameOf(node) || node.outerHTML));
  const [lastOld, lastFresh] = [oldKeys, freshKeys].map((keys) => new Map(keys.map((key, place) => [key, place])));
  let [here, there] = [0, 0];
  while (here < olds.length || there < freshes.length) {
    const [old, fresh, oldKey, freshKey] = [olds[here], freshes[there], oldKeys[here], freshKeys[there]];
    const isOldWanted = oldKey && lastFresh.get(oldKey) >= there;
    const isFreshHere = freshKey && lastOld.get(freshKey) >= here;
    const areAlike = old?.nodeName === fresh?.nodeName && nameOf(old) === nameOf(fresh);
    if (areAlike && (oldKey === freshKey || !(isOldWanted || isFreshHere))) {
      morph(olds[here++], freshes[there++]);
    } else if (!old || (isOldWanted && !isFreshHere)) {
      parent.insertBefore(freshes[there++], old ?? null);
    } else {
      olds[here++].remove();
    }
  }
}

function holdPlace() {
  // The first row in sight stays where it is. One that has left its place, such as a card that moved, is a new node.
  const inSight = all("[data-item], [data-line], [data-requirement], details[id], .panel, li", shownView)
    .filter((row) => row.offsetParent)
    .map((row) => [row, row.getBoundingClientRect().top])
    .filter(([, top]) => top >= 0 && top < innerHeight);
  const [top, focused] = [scrollY, document.activeElement];
  return () => {
    const [row, offset] = inSight.find(([row]) => row.offsetParent) ?? [];
    if (row && top) scrollBy(0, row.getBoundingClientRect().top - offset);
    else scrollTo(0, top);
    if (focused.isConnected) return;
    all("a", shownView).find((link) => link.href === focused.href)?.focus({ preventScroll: true });
  };
}

// Events are taken on the document, as an update may replace any part beneath it.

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
if ("live" in document.body.dataset) poll();
