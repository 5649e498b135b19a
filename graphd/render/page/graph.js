// Draws the graph: a column for each depth, a card for each folder, and a curve for each use.
// Only what is on show is in the document. A node that is folded away lends its curves to the row that hides it.

const SVG = "http://www.w3.org/2000/svg";
const SEVERITY_NAMES = ["", "suspect", "broken"];

/** In two parts, so that a name that is too long loses its class before its own end. */
function titleOf(node) {
  if (node.name === "(top level)") return element("span.title", element("span", node.file));
  const own = node.name.lastIndexOf(".") + 1;
  const owner = own && element("span.owner", node.name.slice(0, own));
  return element("span.title", owner, element("span", node.name.slice(own)));
}

class Graph {
  constructor(columns, frame, trail) {
    linkNodes(columns);
    Object.assign(this, { columns, frame, trail });
    this.nodes = columns.flatMap((column) => column.nodes);
    this.words = [];
    this.hidesTests = false;
    this.chosen = null;
    this.branch = null; // the node to whose branch the graph is narrowed
    this.opened = new Set(); // the keys of the folders and columns that the reader has unfolded
    this.canvas = element("div.canvas");
    this.curves = document.createElementNS(SVG, "svg");
    this.curves.ariaHidden = true;
    frame.replaceChildren(this.canvas);
    frame.addEventListener("keydown", (event) => this.onKey(event));
    frame.addEventListener("focusin", (event) => this.makeTabStop(event.target));
    new ResizeObserver(() => this.drawCurves()).observe(this.canvas);
    this.draw();
  }

  /** Returns how many nodes have all the words. */
  search(words) {
    this.words = words;
    this.branch = null;
    this.choose(null);
    return this.found.size;
  }

  hideTests(hides) {
    this.hidesTests = hides;
    this.choose(null);
  }

  choose(node, focused = node) {
    this.chosen = node;
    if (!node) this.branch = null;
    this.trail.hidden = !node;
    const actions = {
      isNarrowed: Boolean(this.branch),
      onChoose: (step) => this.choose(step),
      onClose: () => this.close(),
      onNarrow: () => {
        this.branch = this.branch ? null : node;
        this.choose(node);
      },
    };
    this.trail.replaceChildren(...(node ? trailOf(node, actions) : []));
    this.draw(focused);
  }

  close() {
    this.choose(null, this.chosen);
  }

  /** `focused` is a node or the key of a fold. `visitor` is a node to show, even if it would be folded away. */
  draw(focused, visitor) {
    const branch = this.branch ? [this.branch, ...allBeyond(this.branch)] : this.nodes;
    const isWanted = (node) => !(this.hidesTests && node.is_test) && hasAll(node.searched, this.words);
    this.found = new Set(branch.filter(isWanted));
    this.path = new Set(pathBack(this.chosen));
    this.pinned = new Set([...this.path, ...pathBack(visitor)]);
    this.kept = new Set([...[...this.found].flatMap(pathBack), ...this.pinned]);
    this.related = new Set(this.chosen ? [...this.path, ...allBeyond(this.chosen)] : this.kept);
    this.rows = new Map(); // for each node and fold, the button that stands for it
    this.nodeAt = new Map();
    this.canvas.replaceChildren(this.curves, ...this.columns.map((column, depth) => this.columnOf(column, depth)));
    this.drawCurves();
    const row = this.rows.get(focused);
    this.makeTabStop(row ?? this.canvas.querySelector("button"));
    if (row) this.focus(row);
  }

  columnOf(column, depth) {
    const nodes = column.nodes.filter((node) => this.kept.has(node));
    const folders = byFolder(nodes);
    const share = fairShare(folders);
    const cards = this.fold(`${depth}`, folders, FIRST_FOLDERS, "folder", {
      nodesOf: (folder) => folder.nodes,
      draw: (folder) => this.cardOf(folder, depth, share),
    });
    const count = (nodes.length < column.total ? `${number(nodes.length)} of ` : "") + number(column.total);
    const cut = column.total - column.nodes.length;
    const heading = element("h3", column.title, " ", element("span.count", count));
    return element("div.column", heading, ...cards, cut && element("p.cut", `${number(cut)} cut by --limit.`));
  }

  cardOf(folder, depth, share) {
    const rows = this.fold(`${depth}/${folder.name}`, folder.nodes, share, "symbol", {
      nodesOf: (node) => [node],
      draw: (node) => this.rowOf(node),
    });
    const name = element("span.path", element("bdi", folder.name));
    const card = element("div.folder", element("h4", name, element("span.count", number(folder.nodes.length))));
    card.firstChild.title = card.ariaLabel = folder.name;
    card.role = "group";
    for (const row of rows) card.append(row);
    return card;
  }

  /** Draws the first `room` items and those on the chosen path, and a button for the rest. */
  fold(key, items, room, noun, { nodesOf, draw }) {
    if (items.length <= room + 1) return items.map(draw);
    const isOpen = this.opened.has(key);
    const isShown = (item, index) => isOpen || index < room || nodesOf(item).some((node) => this.pinned.has(node));
    const rest = items.filter((item, index) => !isShown(item, index));
    const hidden = rest.flatMap(nodesOf);
    const broken = hidden.filter((node) => node.severity === 2).length;
    const flip = () => {
      if (!this.opened.delete(key)) this.opened.add(key);
      this.draw(isOpen ? key : nodesOf(rest[0])[0]);
    };
    const label = isOpen ? "Show fewer" : `+ ${counted(rest.length, `more ${noun}`)}`;
    const flag = broken && element("span.flag.broken", `${number(broken)} broken`);
    const toggle = button("more", flip, element("span.title", label), flag);
    toggle.ariaExpanded = isOpen;
    toggle.tabIndex = -1;
    toggle.classList.toggle("faint", !isOpen && !hidden.some((node) => this.related.has(node)));
    for (const standsFor of [key, ...hidden]) this.rows.set(standsFor, toggle);
    return [...items.filter(isShown).map(draw), ...(isOpen || rest.length ? [toggle] : [])];
  }

  rowOf(node) {
    const flag = SEVERITY_NAMES[node.severity];
    const row = button(
      "node",
      () => (node === this.chosen ? this.close() : this.choose(node)),
      titleOf(node),
      flag && element(`span.flag.${flag}`, flag),
      !flag && node.is_test && element("span.flag", "test"),
      node.reach && element("span.reach", number(node.reach)),
    );
    row.title = `${node.name}\n${node.path}${node.reach ? `\n${counted(node.reach, "dependent")} beyond it` : ""}`;
    row.tabIndex = -1;
    row.ariaPressed = node === this.chosen;
    row.classList.toggle("on-path", this.path.has(node));
    row.classList.toggle("match", this.words.length > 0 && this.found.has(node));
    row.classList.toggle("faint", !this.related.has(node));
    this.rows.set(node, row);
    this.nodeAt.set(row, node);
    return row;
  }

  /** One curve for all the uses between two rows. */
  bundles() {
    const byStart = new Map();
    for (const node of this.kept) {
      if (!node.parent) continue;
      const [start, end] = [this.rows.get(node.parent), this.rows.get(node)];
      if (!byStart.has(start)) byStart.set(start, new Map());
      const bundle = byStart.get(start).get(end) ?? { start, end, nodes: [] };
      bundle.nodes.push(node);
      byStart.get(start).set(end, bundle);
    }
    return [...byStart.values()].flatMap((byEnd) => [...byEnd.values()]);
  }

  drawCurves() {
    const origin = this.canvas.getBoundingClientRect();
    const curves = this.bundles().map(({ start, end, nodes }) => {
      const [from, to] = [start.getBoundingClientRect(), end.getBoundingClientRect()];
      const [x1, y1] = [from.right - origin.left, from.top + from.height / 2 - origin.top];
      const [x2, y2] = [to.left - origin.left, to.top + to.height / 2 - origin.top];
      const middle = (x1 + x2) / 2;
      const curve = document.createElementNS(SVG, "path");
      curve.setAttribute("d", `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`);
      curve.setAttribute("stroke-width", 1 + Math.log10(nodes.length));
      curve.classList.toggle("broken", nodes.some((node) => node.severity === 2));
      curve.classList.toggle("on-path", nodes.some((node) => this.path.has(node)));
      curve.classList.toggle("faint", !nodes.some((node) => this.related.has(node)));
      return curve;
    });
    this.curves.replaceChildren(...curves);
    this.curves.append(...this.curves.querySelectorAll(".on-path")); // on top
  }

  /** The graph is one stop for the Tab key, however many rows it has. */
  makeTabStop(row) {
    if (this.tabStop) this.tabStop.tabIndex = -1;
    this.tabStop = row;
    if (row) row.tabIndex = 0;
  }

  /** Keeps the row clear of the panel, which lies over the bottom of the window. */
  focus(row) {
    row.style.scrollMarginBottom = `${this.trail.offsetHeight + 24}px`;
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** Up and down move in a column. Left leads back along the path, and right leads on, or else to the next column. */
  onKey(event) {
    const column = event.target.closest(".column");
    if (!column || event.altKey || event.ctrlKey || event.metaKey) return;
    const rows = [...column.querySelectorAll("button")];
    const place = rows.indexOf(event.target);
    const node = this.nodeAt.get(event.target);
    const children = node?.children.filter((child) => this.kept.has(child)) ?? [];
    const firstIn = (other) => other?.querySelector("button");
    const moves = {
      ArrowUp: () => rows[place - 1],
      ArrowDown: () => rows[place + 1],
      Home: () => rows[0],
      End: () => rows.at(-1),
      ArrowLeft: () => node?.parent ?? firstIn(column.previousElementSibling),
      ArrowRight: () => children.sort(byImportance)[0] ?? firstIn(column.nextElementSibling),
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    const next = moves[event.key]();
    if (next instanceof Element) this.focus(next);
    else if (next) this.draw(next, next);
  }
}
