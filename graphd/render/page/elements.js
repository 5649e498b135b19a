// Small helpers for the other scripts. A string becomes a text node, and never markup.

/** `name.one.two` has those classes. Children that are falsy are left out. */
function element(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const made = document.createElement(name);
  made.classList.add(...classes);
  made.append(...children.filter(Boolean));
  return made;
}

function button(selector, onClick, ...children) {
  const made = element(`button.${selector}`, ...children);
  made.addEventListener("click", onClick);
  return made;
}

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const hasAll = (text, words) => words.every((word) => text.includes(word));

/** Present when the page is shown in VS Code, which can open a place. */
const editor = window.acquireVsCodeApi?.();

function makeOpenable(place) {
  if (editor) {
    place.tabIndex = 0;
    place.role = "link";
  }
  return place;
}
