// Keeps the enhanced graph in DEPS valid after a change: every arc comes from another node of
// the sentence, and ROOT reaches every node. A sentence without such a graph gets none.

function withSoundGraph(sentence) {
  if (!sentence.nodes.some(({ deps }) => deps.length)) return sentence;
  const keys = new Set([ROOT, ...sentence.nodes.map(({ key }) => key)]);
  const nodes = sentence.nodes.map((node) => {
    const arcs = node.deps.filter(([head]) => keys.has(head) && head !== node.key);
    return { ...node, deps: [...new Map(arcs.map((arc) => [arc.join(" "), arc])).values()] };
  });
  const reached = new Set([ROOT]);
  const reach = (key) => {
    reached.add(key);
    for (const node of nodes) {
      if (!reached.has(node.key) && node.deps.some(([head]) => head === key)) reach(node.key);
    }
  };
  reach(ROOT);
  // What is cut off gets its basic arc, from the top down. An empty node has none.
  const basicArc = (node) =>
    node.isEmpty ? [rootOf(sentence)?.key, UNSPECIFIED_LABEL] : [node.head, node.label];
  const nextLoose = () =>
    nodes.find((node) => !reached.has(node.key) && reached.has(basicArc(node)[0]));
  for (let node = nextLoose(); node; node = nextLoose()) {
    node.deps.push(basicArc(node));
    reach(node.key);
  }
  return { ...sentence, nodes };
}
