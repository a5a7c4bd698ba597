// Changes to arcs. A sentence stays a tree or, with open heads, part of one.

function withNodes(sentence, ...changed) {
  const byKey = new Map(changed.map((node) => [node.key, node]));
  return { ...sentence, nodes: sentence.nodes.map((node) => byKey.get(node.key) ?? node) };
}

// The keys from a word up to its topmost head. It stops short of going round a cycle.
function pathUp(sentence, key) {
  const path = new Set();
  for (
    let word = nodeOf(sentence, key);
    word && !path.has(word.key);
    word = nodeOf(sentence, word.head)
  ) {
    path.add(word.key);
  }
  return [...path];
}

const rootOf = (sentence) => sentence.nodes.find(({ head }) => head === ROOT);
const dominates = (sentence, ancestor, key) => pathUp(sentence, key).includes(ancestor);

function isTree(sentence) {
  const words = wordsOf(sentence);
  const hasCycle = words.some(({ key, head }) => dominates(sentence, key, head));
  return !hasCycle && words.filter(({ head }) => head === ROOT).length <= 1;
}

function labelUnder(head, label) {
  if (head === ROOT) return scheme.rootLabel;
  if (head === OPEN) return BLANK;
  return fitsDependent(label) ? label : UNSPECIFIED_LABEL;
}

// The word under `head`, as a placeholder. In DEPS the new arc replaces the old one.
function moved(word, head, wantedLabel) {
  const label = labelUnder(head, wantedLabel);
  const others = word.deps.filter(([from]) => from !== word.head && from !== head);
  const deps = word.deps.length && head !== OPEN ? [...others, [head, label]] : word.deps;
  return asPlaceholder({ ...word, head, label, deps });
}

// The word under `head`. It is a placeholder until the caller marks it, and so is any word that
// has to move: a new root takes the old one as its dependent, and a head that hung below the word
// takes the word's place.
function attach(sentence, key, head, label) {
  const [word, root] = [nodeOf(sentence, key), rootOf(sentence)];
  if (head === word.head && (head === ROOT || label === word.label)) return sentence;
  const changed = [moved(word, head, label)];
  if (head === ROOT && root) changed.push(moved(root, key, word.label));
  else if (dominates(sentence, key, head))
    changed.push(moved(nodeOf(sentence, head), word.head, word.label));
  return withNodes(sentence, ...changed);
}

// The word with its arc as `original` has it, and likewise the placeholders that this moves back.
function resetArc(sentence, key, original) {
  const { head, label } = original(key) ?? {};
  if (head !== ROOT && head !== OPEN && !nodeOf(sentence, head)) {
    throw new Refusal(
      "This word or its old head was split or joined, so there is no arc to go back to.",
    );
  }
  const attached = attach(sentence, key, head, label);
  const restored = attached.nodes.flatMap((word) => {
    const old = original(word.key);
    const isBack =
      word.key === key ||
      (isPlaceholder(word) && word.head === old?.head && word.label === old.label);
    if (!isBack) return [];
    const { deps, confidence } = old;
    return [{ ...withMark(word, "Arc", isChecked(old)), label: old.label, deps, confidence }];
  });
  return withNodes(attached, ...restored);
}
