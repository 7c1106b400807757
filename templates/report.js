"use strict";
// Without this script the page is one long document. It adds a view at a time, and the filters.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const filters = document.getElementById("filters");
const { words, status: wanted, phase, blocked, clear, matches } = filters.elements;
const subtasks = all("[data-item]").map((element) => ({
  element,
  text: `${element.dataset.item} ${element.querySelector(".name").textContent}`.toLowerCase(),
}));

function applyFilters() {
  const terms = words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const isFiltered = Boolean(terms.length || wanted.value || phase.value || blocked.checked);
  for (const { element, text } of subtasks) {
    element.hidden = !(
      terms.every((term) => text.includes(term)) &&
      (!wanted.value || element.dataset.status === wanted.value) &&
      (!phase.value || element.dataset.phase === phase.value) &&
      (!blocked.checked || "blocked" in element.dataset)
    );
  }
  for (const branch of all(".branch")) {
    branch.hidden = isFiltered && !branch.querySelector(".leaf:not([hidden])");
    branch.open ||= isFiltered && !branch.hidden;
  }
  for (const column of all(".column")) {
    column.querySelector(".tally").textContent = all(".card:not([hidden])", column).length;
  }
  matches.value = `${all(".card:not([hidden])").length} of ${all(".card").length} subtasks`;
}

function clearFilters() {
  filters.reset();
  applyFilters();
}

function showTarget() {
  // `:target` is not yet set while the page loads.
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const view = target?.closest(".view") ?? document.querySelector(".view");
  for (const other of all(".view")) other.hidden = other !== view;
  for (const link of all("nav a")) link.ariaCurrent = link.hash === `#${view.id}` ? "page" : null;
  filters.hidden = !["board", "tree"].includes(view.id);
  if (!target?.matches("details")) return scrollTo(0, 0);
  if (target.hidden) clearFilters();
  for (let above = target; above; above = above.parentElement.closest("details")) above.open = true;
  target.scrollIntoView();
  target.querySelector("summary").focus();
}

function traceEdges({ target }) {
  const item = target.closest("li");
  const row = String(item && [...item.parentElement.children].indexOf(item));
  for (const edge of all("#dependencies .traced")) edge.classList.remove("traced");
  for (const edge of all(`#dependencies [data-rows~="${row}"]`)) edge.classList.add("traced");
}

filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
clear.addEventListener("click", clearFilters);
for (const type of ["mouseover", "focusin"]) document.getElementById("dependencies").addEventListener(type, traceEdges);
for (const link of all("nav a")) {
  // A plain jump would move the focus into the view, past its filters.
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.pushState(null, "", link.hash);
    showTarget();
  });
}
addEventListener("hashchange", showTarget);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || filters.hidden || event.target === words || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  words.focus();
});
document.documentElement.classList.add("scripted");
applyFilters();
showTarget();
