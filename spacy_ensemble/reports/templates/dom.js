// What the pages' scripts share.

const byId = (id) => document.getElementById(id);
const note = (...children) => element("span", { className: "note" }, ...children);
const isolated = (text) => element("bdi", {}, text);
const counted = (number) => number.toLocaleString("en");

function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

function offerFile(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
