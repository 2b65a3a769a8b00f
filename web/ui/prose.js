import { h } from "web/ui/dom.js";

/** Our own sentences, in which `backquotes` mark names and commands. @param {string} text */
export const prose = (text) =>
  text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? h("code", {}, part) : part));
