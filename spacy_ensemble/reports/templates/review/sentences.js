// Splits and joins sentences.

const isNamed = (pattern) => (line) => pattern.test(commentName(line));

function withFreshText(sentence) {
  const text = tokensOf(sentence)
    .map((token) => token.text + (token.spaceAfter ? " " : ""))
    .join("");
  const rewrite = (line) => (commentName(line) === "text" ? `# text = ${text.trimEnd()}` : line);
  return renumbered({ ...sentence, comments: sentence.comments.map(rewrite) });
}

// Words whose heads are in the other half hang on the root, which is the highest of them if the
// half has none.
function rooted(half, whole) {
  const isLoose = ({ head }) => head !== ROOT && head !== OPEN && !nodeOf(half, head);
  const depth = ({ key, label }) =>
    pathUp(whole, key).length + (label === "punct" ? whole.nodes.length : 0);
  const loose = wordsOf(half)
    .filter(isLoose)
    .sort((a, b) => depth(a) - depth(b));
  const root = rootOf(half) ?? loose[0];
  return withNodes(
    half,
    ...loose.map((word) => moved(word, word === root ? ROOT : root.key, word.label)),
  );
}

// The second sentence starts at `key`, and gets a sent_id that is not in `takenIds`.
function splitSentence(sentence, key, takenIds) {
  const number = numberOf(sentence, key);
  if (number === 1) throw new Refusal("Select the word that is to start the new sentence.");
  if (tokenAt(sentence, number).first < number)
    throw new Refusal("A sentence cannot start inside a multiword token.");
  const id = commentValue(sentence, "sent_id");
  let suffix = 2;
  while (takenIds.has(`${id}-${suffix}`)) suffix++;
  const comments = [
    ...(id === null ? [] : [`# sent_id = ${id}-${suffix}`]),
    ...sentence.comments.filter(isNamed(/^text$/)),
  ];
  const cut = sentence.nodes.findIndex((node) => node.key === key);
  const halves = [
    { ...sentence, nodes: sentence.nodes.slice(0, cut) },
    { comments, nodes: sentence.nodes.slice(cut) },
  ];
  return halves.map((half) => withFreshText(rooted(half, sentence)));
}

// The second root hangs on the first. Comments stay, but for those that a sentence has only once.
function joinSentences(first, second) {
  if (second.comments.some(isNamed(/^newdoc\b/)))
    throw new Refusal("The next sentence starts another document.");
  const [root, secondRoot] = [rootOf(first), rootOf(second)];
  if (root && secondRoot)
    second = withNodes(second, moved(secondRoot, root.key, scheme.relations ? "parataxis" : BLANK));
  if (second.comments.some(isNamed(/^newpar\b/))) {
    const [word] = wordsOf(second);
    const starting = (row) => ({ ...row, misc: withMisc(row.misc, "NewPar", "Yes") });
    second = withNodes(
      second,
      word.token ? { ...word, token: starting(word.token) } : starting(word),
    );
  }
  const isSingle = isNamed(/^(sent_id|parallel_id|text)$|^newpar\b/);
  const comments = [...first.comments, ...second.comments.filter((line) => !isSingle(line))];
  return withFreshText({ comments, nodes: [...first.nodes, ...second.nodes] });
}
