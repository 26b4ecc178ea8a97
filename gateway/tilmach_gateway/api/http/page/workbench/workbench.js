// The Workbench tab. Its hash is empty for the list of documents, or else ID or ID/MEMORY.

import { html, note, show } from "../dom.js";
import { isPassing, latest } from "../errors.js";
import { say } from "../texts.js";
import { documentList } from "./documents.js";
import { Editor } from "./editor.js";
import { Session } from "./session.js";

const RETRY_MS = 2000;

export function start(section, context) {
  const home = documentList(context);
  const place = html("div");
  let open = null; // the document's address, memory and editor
  let address = "";
  show(section, place);

  const follow = latest(place, async (signal) => {
    open?.editor.close();
    open = null;
    if (!address) {
      show(place, home.element);
      return home.refresh();
    }
    const [id, memory = ""] = address.split("/");
    const loading = note(say("workbench.loading"));
    show(place, html("a", { href: "#workbench", "data-text": "workbench.documents" }), loading);
    const session = await Session.open(id, decodeURIComponent(memory), signal).catch((error) => {
      loading.remove();
      if (isPassing(error)) setTimeout(() => signal.aborted || follow(), RETRY_MS);
      throw error;
    });
    const { source, target } = session.header;
    context.choose({ source, target, memory: session.header.memory });
    open = { address, memory: session.header.memory, editor: new Editor(session) };
    show(place, open.editor.element);
    return open.editor.start();
  });

  return {
    shown(rest) {
      address = rest;
      if (open?.address === address) open.editor.resume();
      else follow();
    },
    // A document keeps its own languages, but belongs to one memory.
    changed(what) {
      if (what === "memory" && open && open.memory !== context.choices.memory) context.go("");
      else if (what === "key" ? !open : what !== "interface" && !address) follow();
    },
  };
}
