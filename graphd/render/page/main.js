// Brings the page to life: the graph, the search, the keys and the buttons.

const COPIED_MS = 1500;

const byId = (id) => document.getElementById(id);
const { columns, commands } = JSON.parse(byId("data").textContent);
const lists = new Map();
for (const list of document.querySelectorAll(".card > .folding")) {
  lists.set(list.closest("section"), new FoldingList(list));
}
for (const list of document.querySelectorAll(".notice > .folding")) new FoldingList(list);
document.querySelectorAll(".place").forEach(makeOpenable);
const graph = byId("graph") && new Graph(columns, byId("graph"), byId("trail"));
const searchBox = byId("search");

function search() {
  const words = searchBox.value.toLowerCase().split(/\s+/).filter(Boolean);
  const searchable = graph ? [...lists, [byId("dependents"), graph]] : lists;
  let total = 0;
  for (const [section, part] of searchable) {
    const count = part.search(words);
    section.hidden = words.length > 0 && count === 0;
    total += count;
  }
  byId("found").textContent = words.length ? `${number(total)} found. The rest is hidden until you clear the search.` : "";
}

function clearSearch() {
  searchBox.value = "";
  search();
}

/** Where the clipboard is out of reach, the command is selected for the reader to copy. */
async function copy(copyButton) {
  try {
    await navigator.clipboard.writeText(commands[copyButton.dataset.command]);
    copyButton.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(copyButton.previousElementSibling);
    copyButton.textContent = "Selected";
  }
  setTimeout(() => (copyButton.textContent = "Copy"), COPIED_MS);
}

function openPlace(target) {
  const place = target.closest(".place");
  if (place) editor?.postMessage({ open: place.textContent });
}

for (const copyButton of document.querySelectorAll("[data-command]")) {
  copyButton.hidden = false;
  copyButton.addEventListener("click", () => copy(copyButton));
}

if (searchBox) {
  searchBox.hidden = false;
  searchBox.addEventListener("input", search);
}

byId("hide-tests")?.addEventListener("change", (event) => graph.hideTests(event.target.checked));

document.addEventListener("click", (event) => {
  const link = event.target.closest("nav a");
  if (link && byId(link.hash.slice(1)).hidden) clearSearch();
  openPlace(event.target);
});

document.addEventListener("keydown", (event) => {
  const isSearching = event.target === searchBox;
  if (event.key === "/" && !isSearching && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    searchBox?.select();
    searchBox?.focus();
  } else if (event.key === "Escape") {
    if (graph?.chosen) graph.close();
    else if (searchBox?.value) clearSearch();
  } else if (event.key === "Enter" && isSearching) {
    event.preventDefault();
    const [first] = graph?.found ?? [];
    if (first) graph.choose(first);
  } else if (event.key === "Enter") {
    openPlace(event.target);
  }
});
