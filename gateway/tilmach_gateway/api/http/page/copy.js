// A button that copies a text to the clipboard.

import { html, show } from "./dom.js";
import { attempt, Failure } from "./errors.js";
import { say } from "./texts.js";

const CONFIRMATION_MS = 2000;

// A page that is served without TLS has no navigator.clipboard.
function copyByCommand(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!isCopied) throw new Failure("not_copied");
}

export function copyButton(getText) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(getText());
    } catch {
      copyByCommand(getText());
    }
    show(button, say("copied"));
    setTimeout(() => show(button, say("copy")), CONFIRMATION_MS);
  };
  const button = html("button", { class: "quiet", "aria-live": "polite", click: () => attempt(button, copy) }, say("copy"));
  return button;
}
