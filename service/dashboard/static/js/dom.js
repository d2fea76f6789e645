/** Building elements. A string always becomes a text node, so users' text is never markup. */

/** @typedef {Node | string | number | null | undefined | false | Content[]} Content */

export const byId = (id) => document.getElementById(id);

/** @param {Content[]} content */
const present = (content) => content.flat(Infinity).filter((part) => part || part === 0);

function build(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy refuses a style attribute, but allows this.
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  // Content goes last: a select that does not yet know its attributes picks its first option.
  element.append(...present(content));
  return element;
}

/** An HTML element. Among its attributes, `on...` is a listener and `--...` a CSS variable. */
export const html = (tag, attributes = {}, ...content) =>
  build(document.createElement(tag), attributes, content);

export const svg = (tag, attributes = {}, ...content) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);

/** Replace an element's content. The keyboard's focus passes to what has the same `data-key`. */
export function fill(element, ...content) {
  const focused = document.activeElement;
  const hadFocus = element.contains(focused);
  element.replaceChildren(...present(content));
  if (!hadFocus || element.contains(document.activeElement)) return;
  const keyed = [...element.querySelectorAll("[data-key]")];
  const heir = keyed.find(({ dataset }) => dataset.key === focused.dataset.key);
  (heir ?? element.closest("[tabindex]"))?.focus({ preventScroll: true });
}

export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, label);

/** @param {(string | [value: string, label: string])[]} choices */
export function options(choices, chosen) {
  return choices.map((choice) => {
    const [value, label] = Array.isArray(choice) ? choice : [choice, choice];
    return html("option", { value, selected: value === chosen }, label);
  });
}

export const hint = (...content) => html("p", { class: "hint" }, content);

/** A variable's name, isolated so that right-to-left text cannot turn an arrow beside it. */
export const named = (name) => html("bdi", { class: "name" }, name);

/** Names as a phrase: "A, B and C". */
export const listed = (names) =>
  new Intl.ListFormat("en-GB")
    .formatToParts(names)
    .map(({ type, value }) => (type === "element" ? named(value) : value));

/** A template literal that becomes a paragraph, and can hold elements. */
export const prose = (strings, ...values) =>
  html(
    "p",
    {},
    strings.map((text, index) => [text, values[index]]),
  );

/** A table whose rows each start with their heading. */
export function table(caption, headings, rows) {
  const line = ([heading, ...cells]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, heading),
      cells.map((cell) => html("td", {}, cell)),
    );
  return html(
    "div",
    { class: "scroll" },
    html(
      "table",
      { class: "figures" },
      html("caption", {}, caption),
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          headings.map((text) => html("th", { scope: "col" }, text)),
        ),
      ),
      html("tbody", {}, rows.map(line)),
    ),
  );
}

/** A list that starts with its first `step` items, and grows on request. */
export function longList(items, draw, attributes = {}, step = 100) {
  const list = html("ul", attributes);
  const more = button("", showMore, { class: "quiet" });
  function showMore() {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + step).map((item) => html("li", {}, draw(item))));
    more.textContent = `Show more (${items.length - list.childElementCount} left)`;
    more.hidden = list.childElementCount === items.length;
  }
  showMore();
  return [list, more];
}

/** Handle a form here, in place of the browser's navigation. */
export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
}
