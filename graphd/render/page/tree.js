// The nodes as a tree, and which of them a column has room for. Nothing here touches the document.

const FIRST_FOLDERS = 7;
const FIRST_NODES = 14;

/** Gives each node its `depth`, `folder`, `file`, `parent`, `children` and `reach`, the count of all beyond it. */
function linkNodes(columns) {
  columns.forEach((column, depth) => {
    for (const node of column.nodes) {
      const slash = node.path.lastIndexOf("/");
      Object.assign(node, {
        depth,
        folder: slash < 0 ? "./" : node.path.slice(0, slash + 1),
        file: node.path.slice(slash + 1),
        parent: columns[depth - 1]?.nodes[node.parent],
        children: [],
        reach: 0,
        severity: !node.faults ? 0 : node.faults.some((fault) => fault.is_broken) ? 2 : 1,
        searched: `${node.name} ${node.path}:${node.line} ${node.text}`.toLowerCase(),
      });
      node.parent?.children.push(node);
      for (const before of pathBack(node).slice(1)) before.reach += 1;
    }
  });
}

/** The node first, and its origin last. */
function pathBack(node) {
  return node ? [node, ...pathBack(node.parent)] : [];
}

function allBeyond(node) {
  return node.children.flatMap((child) => [child, ...allBeyond(child)]);
}

/** Faults, then code before tests, then what most depends on. */
function byImportance(one, other) {
  return other.severity - one.severity || !!one.is_test - !!other.is_test || other.reach - one.reach;
}

/** Folders as `{name, nodes}`, in the order of their most important nodes. */
function byFolder(nodes) {
  const folders = Map.groupBy(nodes.toSorted(byImportance), (node) => node.folder);
  return [...folders].map(([name, nodes]) => ({ name, nodes }));
}

/** The most nodes that each of the first folders can show, so that a column stays about one screen high. */
function fairShare(folders) {
  const first = folders.slice(0, FIRST_FOLDERS);
  const rows = (share) => first.reduce((sum, folder) => sum + Math.min(share, folder.nodes.length), 0);
  let share = 1;
  while (share < FIRST_NODES && rows(share + 1) <= FIRST_NODES) share += 1;
  return share;
}
