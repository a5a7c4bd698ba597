// Chooses which words of a long sentence are drawn. The others are folded away into gaps.

// The `needed` words, then as many of the `wanted` as fit, and then the words around them all.
function wordsThatFit(widths, room, needed, wanted) {
  const shown = new Set(needed);
  const add = (word) => {
    const words = [...new Set([...shown, word])];
    const gaps =
      words.filter((each) => each > 1 && !words.includes(each - 1)).length +
      !words.includes(widths.length);
    const fits = words.reduce((sum, each) => sum + widths[each - 1], 12 + gaps * GAP_WIDTH) <= room;
    if (fits) shown.add(word);
    return fits;
  };
  const all = wordRange(1, widths.length);
  if (widths.reduce((sum, width) => sum + width, 12) <= room) return all;
  wanted.forEach(add);
  const anchors = [...shown];
  // The words between the arc's ends say most about it.
  const weight = (word) => (Math.min(...needed) < word && word < Math.max(...needed) ? 0.5 : 1);
  const distance = (word) =>
    weight(word) * Math.min(...anchors.map((anchor) => Math.abs(anchor - word)));
  all.sort((a, b) => distance(a) - distance(b)).every(add);
  return [...shown].sort((a, b) => a - b);
}

// Words keep their places for as long as all the needed ones are among them.
class Folding {
  update(tree, room, needed, wanted) {
    const subject = [tree.forms, tree.tags, room];
    if (isSame(subject, this.subject) && needed.every((word) => this.shown.includes(word))) return;
    this.subject = subject;
    this.widths = wordWidths(tree);
    this.shown = wordsThatFit(this.widths, room, needed, wanted);
  }
}
