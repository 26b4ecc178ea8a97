// The terms that apply to the text and the files of the Translate tab.

import { byId } from "../dom.js";
import { Failure } from "../errors.js";
import { keepTyped } from "../stored.js";

export const termsField = byId("glossary");

keepTyped(termsField, "terms");
byId("terms").open ||= termsField.value !== "";

export const isAboutTerms = (error) => error.reason?.startsWith("term_");

// As the parameter `glossary`.
export function terms() {
  const found = termsField.value.split("\n").flatMap((line, index) => {
    if (!line.trim()) return [];
    const sides = line.trim().match(/^(.+?)\s*[\t=＝]\s*(.+)$/);
    if (!sides) throw new Failure("term_line", { line: index + 1 });
    return [sides.slice(1)];
  });
  return JSON.stringify(Object.fromEntries(found));
}
