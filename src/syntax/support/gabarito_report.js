// What Jest's and Vitest's reporters share: which tests to run, and the lines that tell the grader of each.
"use strict";

const fs = require("fs");
const path = require("path");
const { stripVTControlCharacters } = require("util");

const LOG = 3;
const MOST_LINES = 40;
const top = process.cwd();
const wanted = new Set(fs.readFileSync(process.env.GABARITO_TESTS || "", "utf8").split("\n").filter(Boolean));
const students = (process.env.GABARITO_OWN_FILES || "").split("\n").filter(Boolean);

/** @param {string[]} fields */
function tell(...fields) {
  const line = Buffer.from(`${fields.map((field) => field.replace(/[\t\r\n]/g, " ")).join("\t")}\n`);
  for (let sent = 0; sent < line.length; ) sent += fs.writeSync(LOG, line, sent);
}

/**
 * Gives each test of a file its name, and a number where an earlier one has that.
 * @param {string} file
 * @returns {(titles: string[]) => string}
 */
function namer(file) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return (titles) => {
    const name = [path.relative(top, file), ...titles].join("/").replace(/\s+/g, " ").trim();
    const count = (counts.get(name) || 0) + 1;
    counts.set(name, count);
    return count > 1 ? `${name} (${count})` : name;
  };
}

/** @param {string} name */
function isWanted(name) {
  return wanted.size === 0 || wanted.has(name);
}

/**
 * Whether the innermost of the project's files on a stack is the student's.
 * @param {string | undefined} stack
 */
function isFromStudent(stack) {
  const frame = (stack || "").split("\n").find((line) => line.includes(top) && !line.includes("node_modules"));
  return students.some((file) => frame?.includes(`${path.join(top, file)}:`));
}

/**
 * @param {"fail" | "note"} event
 * @param {string} name
 * @param {unknown} error
 */
function tellFailure(event, name, error) {
  const { message = String(error), stack = "" } = /** @type {Partial<Error>} */ (Object(error));
  const frames = String(stack).split("\n").filter((line) => /^\s+at /.test(line) && line.includes(top));
  const said = [String(message), ...frames.filter((frame) => !/node_modules|\.gabarito/.test(frame))].join("\n");
  const lines = stripVTControlCharacters(said).replaceAll(`${top}/`, "").split("\n").filter((line) => line.trim());
  const values = lines.filter((line) => /^(Expected|Received)\b.*: /.test(line)).slice(0, 2);
  tell(event, name, values.length === 2 ? values.join("; ").replace(/\s+/g, " ") : lines[0] || "");
  lines.slice(0, MOST_LINES).forEach((line) => tell("say", line));
}

module.exports = { tell, tellFailure, namer, isWanted, isFromStudent };
