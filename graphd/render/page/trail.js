// The panel under the graph: a node's source line, and each step from it back to the change.

const EDGE_PHRASES = { inherits: "inherits from", dispatch: "may call" };

function trailOf(node, { onChoose, onClose, onNarrow, isNarrowed }) {
  const path = pathBack(node);
  const last = path.at(-1);
  const narrow = isNarrowed ? "Show all branches" : "Show only this branch";
  return [
    element(
      "div.tools",
      element("h3", "Path back"),
      button("action", onNarrow, narrow),
      button("action", onClose, "Close"),
    ),
    element("ol", ...path.map((step) => stepOf(step, onChoose))),
    last.depth ? element("p.cut", `The path goes on through ${last.via}, which --limit has cut.`) : "",
  ];
}

function stepOf(node, onChoose) {
  const note = node.via ? `${EDGE_PHRASES[node.note] ?? node.note} ${node.via}` : node.note;
  const place = makeOpenable(element("span.place", node.line ? `${node.path}:${node.line}` : node.path));
  const faults = (node.faults ?? []).map((fault) =>
    element(`p.fault.${fault.is_broken ? "bad" : "warn"}`, ...withCode(fault.detail)),
  );
  return element(
    "li",
    element("div", button("name", () => onChoose(node), node.name), " ", element("span.note", note), place),
    element(
      "div",
      node.text && markedLine(node.text, (node.via ?? node.name).split(".").at(-1)),
      ...faults,
      node.exposed && element("p.note", `Exposed: ${node.exposed}`),
    ),
  );
}

function withCode(sentence) {
  return sentence.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", part) : part));
}

function markedLine(text, name) {
  const parts = text.split(/([\p{L}\p{N}_$]+)/u);
  return element("code.source", ...parts.map((part) => (part === name ? element("mark", part) : part)));
}
