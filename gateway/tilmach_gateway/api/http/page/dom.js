// Builds elements. Strings always become text, never markup.

export const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function show(parent, ...children) {
  parent.replaceChildren();
  filled(parent, {}, children);
}

// dir="auto" goes by the first letter, which in Uyghur text is often a placeholder's.
export const direction = (text) => (/[\p{Script=Arabic}\p{Script=Hebrew}]/u.test(text) ? "rtl" : "ltr");

// A translation may hold copied words, so its language decides.
export const directionOf = (language) =>
  ["Arab", "Hebr"].includes(new Intl.Locale(language).maximize().script) ? "rtl" : "ltr";

export const note = (message) => html("p", { class: "note" }, message);

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

// Each row is a label, a value and the value as text.
export function barChart(rows, longest = Math.max(...rows.map((row) => row[1]))) {
  const cells = rows.map(([label, value, written]) => {
    const bar = html("div", { class: "bar" });
    bar.style.width = percent(value / (longest || 1), 1);
    return [html("span", {}, label), html("div", {}, bar), html("span", {}, written)];
  });
  return html("div", { class: "bars" }, cells);
}
