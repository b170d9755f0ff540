// Node runs this first, under a suite. It keeps what the student's files print, read and exit out of the tests' way.
"use strict";

const path = require("path");
const Module = require("module");

const tops = [process.cwd(), process.env.GABARITO_HOME];
const teachers = (process.env.GABARITO_TEST_FILES || "").split("\n");
const students = (process.env.GABARITO_OWN_FILES || "").split("\n");
// A menu may call `exit` in its loop, and a file may call it just before its exports.
const MOST_EXITS_IGNORED = 3;

/** The file's path from the top of the program, if it is the student's or the teacher's. */
function placeOf(file) {
  const top = tops.find((top) => file.startsWith(top + path.sep));
  const place = top && path.relative(top, file);
  return place && !/(^|\/)(node_modules|\.support)\//.test(place) ? place : undefined;
}

/** What the run has built may hold tests too, so it is no one's. */
function isStudents(file) {
  return students.includes(placeOf(file));
}

/** The files on the stack, the innermost first. */
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: 30 });
  const files = new Error().stack.map((frame) => decodeURI(frame.getFileName() || "").replace("file://", ""));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return files;
}

function isCalledByStudent() {
  return isStudents(callers().find(placeOf) || "");
}

function isLoading() {
  const files = callers();
  const outside = files.slice(files.findIndex(isStudents)).find((file) => !isStudents(file));
  return (outside || "").startsWith("node:internal/modules/");
}

function keepOutOfResults() {
  const write = process.stdout.write;
  process.stdout.write = function (...given) {
    return isCalledByStudent() || write.apply(this, given);
  };
}

function keepFromExiting() {
  const exit = process.exit;
  let ignored = 0;
  process.exit = (status) => {
    if (!isCalledByStudent()) return exit.call(process, status);
    if (isLoading() && ignored++ < MOST_EXITS_IGNORED) return undefined;
    throw new Error("process.exit was called; a function must return");
  };
}

/** A program that reads its input when it ends would run in the middle of the tests. This input never ends. */
function keepWaiting() {
  const real = Object.getOwnPropertyDescriptor(process, "stdin");
  const silent = () => new (require("stream").PassThrough)();
  const get = () => (isCalledByStudent() ? silent() : real.get.call(process));
  Object.defineProperty(process, "stdin", { ...real, get });
}

/** After a trial at the top level has thrown, the file's functions are still declared, and its exports can be run. */
function keepExports() {
  const compile = Module.prototype._compile;
  Module.prototype._compile = function (text, file, ...rest) {
    const starts = [...text.matchAll(/^(?:module\.)?exports\b[\w.$ ]*=/gm)].map((found) => found.index);
    if (!isStudents(file) || starts.length === 0) return compile.call(this, text, file, ...rest);
    try {
      // On a line that is there, so that none moves.
      const opening = /^(?:#!.*\n)?(?:\s*(["'])use strict\1;?)?/.exec(text)[0];
      const reaching = `${opening}module.evaluate = (code) => eval(code);${text.slice(opening.length)}`;
      return compile.call(this, reaching, file, ...rest);
    } catch (error) {
      if (!this.evaluate || error.code === "MODULE_NOT_FOUND") throw error;
      const worked = starts.filter((start) => runsStatementAt(this, text.slice(start)));
      if (worked.length === 0) throw error;
      return undefined;
    }
  };
}

/** The statement is the fewest whole lines that parse. */
function runsStatementAt(loaded, text) {
  const lines = text.split("\n");
  for (let count = 1; count <= lines.length; count++) {
    try {
      loaded.evaluate(lines.slice(0, count).join("\n"));
      return true;
    } catch (error) {
      if (!(error instanceof SyntaxError)) return false;
    }
  }
  return false;
}

/** Tests in the student's own files do not run. */
function keepOwnTestsOut() {
  const load = Module._load;
  const nothing = new Proxy(() => {}, { get: () => nothing });
  Module._load = function (name, parent, ...rest) {
    const isOwn = name === "node:test" && isStudents(parent?.filename || "");
    return isOwn ? nothing : load.call(this, name, parent, ...rest);
  };
}

// The tests may start the student's whole program, and that needs no help.
if (process.env.GABARITO_TESTS && teachers.includes(placeOf(process.argv[1] || ""))) {
  keepOutOfResults();
  keepFromExiting();
  keepWaiting();
  keepExports();
  keepOwnTestsOut();
}
