// Reads and writes one sentence: `{ comments, nodes }`, where the nodes are words and empty nodes.
//
// Sentences and nodes are never changed in place. Nodes point at each other by keys, which
// outlast renumbering. The first word of a multiword token holds it as `token`.

const ROOT = "0";
const OPEN = "_";
const BLANK = "_";

const keyOf = (slot, id) => (id === ROOT || id === OPEN ? id : `${slot}:${id}`);
const wordsOf = (sentence) => sentence.nodes.filter((node) => !node.isEmpty);
const nodeOf = (sentence, key) => sentence.nodes.find((node) => node.key === key);
const itemsOf = (cell) => (cell === BLANK ? [] : cell.split("|"));
const compareText = (a, b) => (a > b) - (a < b);
const isSame = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

function miscValue(misc, name) {
  return (
    itemsOf(misc)
      .find((item) => item.startsWith(`${name}=`))
      ?.slice(name.length + 1) ?? null
  );
}

// A null value removes the item.
function withMisc(misc, name, value) {
  if (miscValue(misc, name) === value) return misc;
  const others = itemsOf(misc).filter((item) => !item.startsWith(`${name}=`));
  return (value === null ? others : [...others, `${name}=${value}`]).join("|") || BLANK;
}

const commentName = (line) => line.slice(1).split("=")[0].trim();

function commentValue({ comments }, name) {
  const line = comments.find((line) => commentName(line) === name && line.includes("="));
  return line?.slice(line.indexOf("=") + 1).trim() ?? null;
}

function readSentence(text, slot) {
  const sentence = { comments: [], nodes: [] };
  let token = null;
  for (const line of text.split("\n").filter(Boolean)) {
    const [id, form, lemma, upos, xpos, feats, head, label, deps, misc] = line.split("\t");
    if (line.startsWith("#")) {
      sentence.comments.push(line);
    } else if (id.includes("-")) {
      const [first, last] = id.split("-");
      token = {
        form,
        between: [lemma, upos, xpos, feats, head, label, deps],
        misc,
        size: last - first + 1,
      };
    } else {
      const isEmpty = id.includes(".");
      const arcs = itemsOf(deps)
        .map((item) => item.match(/^([\d.]+):(.+)/))
        .filter(Boolean);
      sentence.nodes.push({
        key: keyOf(slot, id),
        isEmpty,
        form,
        lemma,
        upos,
        xpos,
        feats,
        head: keyOf(slot, head),
        label,
        misc,
        deps: arcs.map(([, from, relation]) => [keyOf(slot, from), relation]),
        checked: miscValue(misc, "Checked"),
        confidence: miscValue(misc, "ArcConf"),
        token: isEmpty ? null : token,
      });
      if (!isEmpty) token = null;
    }
  }
  return sentence;
}

// Each key's ID in the file, in order.
function idsOf({ nodes }) {
  const ids = new Map([
    [OPEN, OPEN],
    [ROOT, ROOT],
  ]);
  let [words, empty] = [0, 0];
  for (const { key, isEmpty } of nodes) {
    [words, empty] = isEmpty ? [words, empty + 1] : [words + 1, 0];
    ids.set(key, isEmpty ? `${words}.${empty}` : `${words}`);
  }
  return ids;
}

function writeSentence(sentence) {
  const ids = idsOf(sentence);
  const places = new Map([...ids.keys()].map((key, place) => [key, place]));
  const rows = sentence.nodes.flatMap((node) => {
    const { form, lemma, upos, xpos, feats, label, token } = node;
    const id = ids.get(node.key);
    const deps = node.deps
      .toSorted((a, b) => places.get(a[0]) - places.get(b[0]) || compareText(a[1], b[1]))
      .map(([head, relation]) => `${ids.get(head)}:${relation}`);
    const misc = withMisc(withMisc(node.misc, "ArcConf", node.confidence), "Checked", node.checked);
    const row = [
      id,
      form,
      lemma,
      upos,
      xpos,
      feats,
      ids.get(node.head) ?? OPEN,
      label,
      deps.join("|") || BLANK,
      misc,
    ];
    if (!token) return [row];
    return [
      [`${id}-${Number(id) + token.size - 1}`, token.form, ...token.between, token.misc],
      row,
    ];
  });
  return `${[...sentence.comments, ...rows.map((row) => row.join("\t"))].join("\n")}\n\n`;
}

// The stretches of text, each with the numbers of its first and last word.
function tokensOf(sentence) {
  const words = wordsOf(sentence);
  const tokens = [];
  for (let first = 1; first <= words.length; first = tokens.at(-1).last + 1) {
    const { form, misc, size = 1 } = words[first - 1].token ?? words[first - 1];
    const spaceAfter = miscValue(misc, "SpaceAfter") !== "No";
    tokens.push({ text: form, first, last: first + size - 1, spaceAfter });
  }
  return tokens;
}

// What tree.js and text.js draw.
function drawable(sentence, direction) {
  const [words, ids, tokens] = [wordsOf(sentence), idsOf(sentence), tokensOf(sentence)];
  return {
    direction,
    multiwords: tokens.filter(({ first, last }) => first < last),
    unspaced: tokens.filter(({ spaceAfter }) => !spaceAfter).map(({ last }) => last),
    forms: words.map(({ form }) => form),
    tags: words.map(({ upos }) => (upos === BLANK ? "" : upos)),
    heads: words.map(({ head }) => (head === OPEN ? -1 : Number(ids.get(head)))),
    labels: words.map(({ label }) => label),
  };
}

// Each arc that a member chose for the word, with who chose it, the most popular first.
function alternativesOf(sentence, word) {
  const decode = (text) => text.replace(/%[0-7][0-9A-F]/g, decodeURIComponent);
  const members = (commentValue(sentence, "arc_members") ?? "").split(",");
  const heads = [ROOT, ...wordsOf(sentence).map(({ key }) => key)];
  const arcs = new Map();
  miscValue(word.misc, "ArcVotes")
    ?.split(",")
    .forEach((vote, member) => {
      const [number, ...label] = vote.split(":");
      if (!arcs.has(vote))
        arcs.set(vote, { head: heads[number], label: decode(label.join(":")), members: [] });
      arcs.get(vote).members.push(decode(members[member]));
    });
  return [...arcs.values()]
    .filter(({ head }) => head && head !== word.key)
    .sort((a, b) => b.members.length - a.members.length);
}
