import { span } from "web/ui/dom.js";

/** What was thinned of the given topics, to stand beside them. @param {Run} run @param {string[]} topics */
export function thinningNote(run, ...topics) {
  const notes = run.thinned.filter((note) => topics.some((topic) => note.startsWith(`${topic}:`)));
  return notes.length > 0 && span("hint", `Thinned to fit this page. ${notes.join(" ")}`);
}
