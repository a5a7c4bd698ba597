// Turns keys into actions. No letter is a command: each starts typing a label.

const KEYS = {
  Enter: "confirm",
  "Shift+Enter": "confirmSentence",
  ArrowDown: "skip",
  ArrowUp: "back",
  ArrowLeft: "headLeft",
  ArrowRight: "headRight",
  "Shift+ArrowLeft": "wordLeft",
  "Shift+ArrowRight": "wordRight",
  PageUp: "previousSentence",
  PageDown: "nextSentence",
  Delete: "reset",
  Escape: "cancel",
  0: "makeRoot",
  "-": "uncheck",
  "/": "search",
  "Ctrl+z": "undo",
  "Ctrl+Shift+z": "redo",
  "Ctrl+y": "redo",
  "Ctrl+s": "download",
};

function keyName({ key, code, ctrlKey, metaKey, shiftKey }) {
  const shift = shiftKey ? "Shift+" : "";
  if (!ctrlKey && !metaKey) return key.length > 1 ? shift + key : key;
  // On a Hebrew or Cyrillic layout, a key counts as the Latin letter in its place.
  return `Ctrl+${shift}${(/^[ -~]/.test(key) ? key : code.replace("Key", "")).toLowerCase()}`;
}

// These two give what the key does, or nothing where it is the browser's.
function keyInField(name, field) {
  // Enter on a tag as it stands says that it is right.
  const vouch = field in TAG_FIELDS && !isTyped(field) ? () => takeField(field) : () => {};
  if (name === "Enter") return () => act(vouch, { completes: true });
  if (name === "Escape" || name === "Ctrl+s") return () => act(...ACTIONS[KEYS[name]]);
  if (field === "label" && /^Arrow(Up|Down)$/.test(name))
    return () => labelPicker.step(name === "ArrowUp" ? -1 : 1);
}

function keyOnPage(name) {
  if (Object.hasOwn(KEYS, name)) return () => act(...ACTIONS[KEYS[name]]);
  if (/^[1-9]$/.test(name)) return () => act(() => session.takeAlternative(name - 1));
  if (name === " ") return () => byId("head").focus();
}

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.isComposing || !event.key) return;
  const [name, { target }] = [keyName(event), event];
  if (event.repeat && event.key === "Enter") return event.preventDefault();
  const isControl =
    target.matches("button, summary, [type=checkbox]") && ["Enter", " "].includes(name);
  if (isControl || (target.closest("dialog, select, #search") && name !== "Ctrl+s")) return;
  const isInField = FIELDS.includes(target.id);
  if (!isInField && /^\p{L}$/u.test(name)) return byId("label").focus();
  const action = isInField ? keyInField(name, target.id) : keyOnPage(name);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || REPEATABLE.test(KEYS[name])) action();
});
