// Builds elements. All text of the report enters the page through `element`, and never as markup.

/** Spells out control characters, and those that reorder text, as the text report does. */
function printable(text) {
  return text.replace(/[\0-\x08\n-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (c) => `<U+${c.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`);
}

/** As in `element("p.note", "text", child)`. Arrays are flattened, and empty children left out. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const child of children.flat(Infinity))
    if (child)
      made.append(child instanceof Node ? child : printable(String(child)));
  return made;
}

/** A message, with its quoted names set as code. */
function prose(message) {
  return message.split(/(?<!\w)'([^']+)'(?!\w)/).map(
    (part, index) => (index % 2 ? element("code", part) : part));
}

function placeName({ file, line }) {
  return line ? `${file}:${line}` : file;
}

function shortPlaceName({ file, line }) {
  return placeName({ file: file.slice(file.lastIndexOf("/") + 1), line });
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
