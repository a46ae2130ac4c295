"use strict";
// Whatever comes from a page is set as text. No string is ever parsed as HTML.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
/** Make a text one word for the shell. */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Show some lines with a button that copies them. Where that is refused, they are left selected. */
function snippet(text) {
  const lines = make("pre", {}, text);
  const button = make("button", { class: "plain" }, "Copy");
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(lines);
    navigator.clipboard?.writeText(text).then(() => (button.textContent = "Copied"), () => {});
  });
  return make("div", { class: "snippet" }, lines, button);
}
