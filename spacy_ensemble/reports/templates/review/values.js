// Which labels, tags, features and lemmas may go into the file. `scheme` comes from review.py.

// An action that cannot be done. Its message is for the user, and nothing has changed.
class Refusal extends Error {}

const UNSPECIFIED_LABEL = "dep";
const FEATURE =
  /^([A-Z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?)=([A-Z0-9][A-Za-z0-9]*(?:,[A-Z0-9][A-Za-z0-9]*)*)$/;

const baseLabel = (label) => label.split(":")[0];
const compareCaseless = (a, b) => compareText(a.toLowerCase(), b.toLowerCase());

function fitsDependent(label) {
  if ([BLANK, "root", "ROOT", scheme.rootLabel].includes(label)) return false;
  if (scheme.labels.includes(label)) return true;
  if (!scheme.relations) return /^\S+$/.test(label);
  return /^[a-z]+(:[a-z]+)?$/.test(label) && scheme.relations.includes(baseLabel(label));
}

// The best first: the one that is typed, those that start so, and those that hold it.
function matching(known, typed) {
  const sought = typed.toLowerCase();
  const rank = (name) =>
    [
      name === typed,
      name.toLowerCase() === sought,
      name.toLowerCase().startsWith(sought),
      true,
    ].indexOf(true);
  return known
    .filter((name) => name.toLowerCase().includes(sought))
    .sort((a, b) => rank(a) - rank(b));
}

function cleanLemma(typed) {
  return typed.normalize().trim().replace(/\s+/g, " ") || BLANK;
}

function cleanTag(typed) {
  const tags = matching(scheme.tags, typed.trim());
  if (tags.length === 1 || tags[0]?.toLowerCase() === typed.trim().toLowerCase()) return tags[0];
  throw new Refusal(`“${typed}” is not a tag. Choose from ${scheme.tags.join(", ")}.`);
}

// In UD's order. Bars or spaces may part them.
function cleanFeatures(typed) {
  const features = new Map();
  for (const item of typed.split(/[|\s]+/).filter((item) => item && item !== BLANK)) {
    const [, name, values] = item.match(FEATURE) ?? [];
    if (!name)
      throw new Refusal(`“${item}” is not a feature. Write them as in Case=Nom|Number=Sing.`);
    if (features.has(name))
      throw new Refusal(`${name} is there twice. Write two values as in Case=Acc,Dat.`);
    features.set(name, `${name}=${[...new Set(values.split(","))].sort(compareCaseless)}`);
  }
  return [...features.values()].sort(compareCaseless).join("|") || BLANK;
}
