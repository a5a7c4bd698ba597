// The corrected trees. Each is always a tree or, with open heads, part of one.

const UNSPECIFIED_LABEL = "dep";

function dominates(heads, ancestor, word) {
  while (word > 0 && word !== ancestor) word = heads[word - 1];
  return word === ancestor;
}

function fitsDependent(label, rootLabel) {
  return /^\S+$/.test(label) && !["_", "root", "ROOT", rootLabel].includes(label);
}

// A copy of `tree` with `word` under `head`, and the other word that had to move, if any.
// A new root takes the old one as its dependent. A head that hung below `word` takes its place.
function attach(tree, word, head, label, rootLabel) {
  const changed = structuredClone(tree);
  const set = (target, newHead, newLabel) => {
    changed.heads[target - 1] = newHead;
    if (newHead === 0) newLabel = rootLabel;
    else if (newHead > 0 && !fitsDependent(newLabel, rootLabel)) newLabel = UNSPECIFIED_LABEL;
    changed.labels[target - 1] = newLabel;
  };
  const root = tree.heads.indexOf(0) + 1;
  let moved = null;
  if (head === 0 && root === word) return { tree: changed, moved };
  if (head === 0 && root) {
    moved = root;
    set(root, word, tree.labels[word - 1]);
  } else if (head > 0 && dominates(tree.heads, word, head)) {
    moved = head;
    set(head, tree.heads[word - 1], tree.labels[word - 1]);
  }
  if (moved) changed.checked[moved - 1] = false;
  set(word, head, label);
  return { tree: changed, moved };
}

// Kept in the browser with one entry for each touched sentence, so that a save is small and whole.
class Corrections {
  constructor({ sentences, fingerprint }, onStorageFailure) {
    this.sentences = sentences;
    this.prefix = `spacy-ensemble:${fingerprint}:`;
    this.onStorageFailure = onStorageFailure;
    this.load();
  }

  withStorage(action) {
    try {
      action(localStorage);
    } catch {
      this.onStorageFailure();
    }
  }

  storedKeys(storage) {
    return Object.keys(storage).filter((key) => key.startsWith(this.prefix));
  }

  load() {
    this.trees = this.sentences.map(({ heads, labels }) => ({
      heads: [...heads],
      labels: [...labels],
      checked: heads.map(() => false),
    }));
    this.withStorage((storage) => {
      for (const key of this.storedKeys(storage)) {
        const tree = this.trees[key.slice(this.prefix.length)];
        for (const [index, ...arc] of JSON.parse(storage.getItem(key))) {
          [tree.heads[index], tree.labels[index], tree.checked[index]] = arc;
        }
      }
    });
    this.totals = { checked: 0, changed: 0, open: 0 };
    this.trees.forEach((_, sentence) => this.count(sentence, 1));
  }

  isChanged(sentence, index) {
    const [tree, parsed] = [this.trees[sentence], this.sentences[sentence]];
    return tree.heads[index] !== parsed.heads[index] || tree.labels[index] !== parsed.labels[index];
  }

  touched(sentence) {
    const { heads, checked } = this.trees[sentence];
    return [...heads.keys()].filter((index) => checked[index] || this.isChanged(sentence, index));
  }

  count(sentence, sign) {
    const { heads, checked } = this.trees[sentence];
    heads.forEach((head, index) => {
      this.totals.checked += sign * checked[index];
      this.totals.changed += sign * this.isChanged(sentence, index);
      this.totals.open += sign * (head < 0);
    });
  }

  replace(sentence, tree) {
    this.count(sentence, -1);
    this.trees[sentence] = tree;
    this.count(sentence, 1);
    const touched = this.touched(sentence)
      .map((index) => [index, tree.heads[index], tree.labels[index], tree.checked[index]]);
    this.withStorage((storage) => storage.setItem(this.prefix + sentence, JSON.stringify(touched)));
  }

  discard() {
    this.withStorage((storage) => this.storedKeys(storage).forEach((key) => storage.removeItem(key)));
    this.load();
  }

  // The input, with other HEAD and DEPREL cells for the changed words.
  toConllu() {
    return this.sentences.map((_, sentence) => this.rows(sentence, () => true)).join("");
  }

  // Only the sentences and the arcs that the user has vouched for.
  checkedConllu() {
    const rows = (_, sentence) => {
      const touched = new Set(this.touched(sentence));
      return touched.size ? this.rows(sentence, (index) => touched.has(index)) : "";
    };
    return this.sentences.map(rows).join("");
  }

  rows(sentence, isKept) {
    const [HEAD, DEPREL] = [6, 7];
    const { heads, labels } = this.trees[sentence];
    const correct = (line) => {
      const index = /^\d+\t/.test(line) ? parseInt(line) - 1 : -1;
      if (index < 0 || (isKept(index) && !this.isChanged(sentence, index))) return line;
      const cells = line.split("\t");
      cells[HEAD] = isKept(index) && heads[index] >= 0 ? heads[index] : "_";
      cells[DEPREL] = isKept(index) ? labels[index] : "_";
      return cells.join("\t");
    };
    return this.sentences[sentence].conllu.split("\n").map(correct).join("\n");
  }
}
