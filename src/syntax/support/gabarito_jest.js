// Jest's `testRunner`. It runs a file as Jest's own does, and reports each test to the grader as it goes.
"use strict";

const fs = require("fs");
const path = require("path");
const { createRequire } = require("module");
const { tell, tellFailure, namer, isWanted, isFromStudent } = require("./gabarito_report.js");

// A menu may call `exit` in its loop, and a file may call it just before its exports.
const MOST_EXITS_IGNORED = 3;

/**
 * @typedef {{ name: string, parent?: Block }} Block
 * @typedef {Block & { mode?: string, errors: unknown[], asyncError?: Error }} Test
 * @typedef {{ name: string, test?: Test, error?: unknown }} JestEvent
 * @typedef {{ global: { process: { exit: () => void } },
 *   handleTestEvent?: (event: JestEvent, state: unknown) => unknown }} Environment
 */

/** @type {(block: Block) => string[]} */
const titlesOf = (block) => (block.parent ? [...titlesOf(block.parent), block.name] : []);

/**
 * @param {Environment} environment
 * @param {string} file
 */
function listen(environment, file) {
  const [nameOf, earlier] = [namer(file), environment.handleTestEvent?.bind(environment)];
  /** @type {Map<Test, string>} */
  const running = new Map();
  let exitsLeft = MOST_EXITS_IGNORED;
  environment.global.process.exit = () => {
    if (exitsLeft-- <= 0) throw new Error("process.exit was called; a function must return");
  };
  environment.handleTestEvent = (event, state) => {
    const { test } = event;
    const name = test && running.get(test);
    if (event.name === "run_start") {
      exitsLeft = 0;
    } else if (test && event.name === "test_start") {
      const own = isFromStudent(test.asyncError?.stack) ? undefined : nameOf(titlesOf(test));
      if (own && isWanted(own)) {
        running.set(test, own);
        tell("start", own);
      } else {
        test.mode = "skip";
      }
    } else if (name && (event.name === "test_skip" || event.name === "test_todo")) {
      tell("skip", name);
    } else if (name && event.name === "test_done") {
      if (test.errors.length === 0) tell("pass", name);
      else tellFailure("fail", name, [test.errors[0]].flat().find((error) => error !== undefined));
    }
    return earlier?.(event, state);
  };
}

/** @type {(all: unknown, project: unknown, environment: Environment, runtime: unknown, file: string) => Promise<unknown>} */
module.exports = async (all, project, environment, runtime, file) => {
  const runner = createRequire(fs.realpathSync(process.argv[1]))("jest-circus/runner");
  listen(environment, file);
  try {
    return await (runner.default || runner)(all, project, environment, runtime, file);
  } catch (error) {
    tellFailure("note", path.basename(file), error);
    throw error;
  }
};
