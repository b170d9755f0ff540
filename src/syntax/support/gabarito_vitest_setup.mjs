// Vitest runs this before each file of tests. It reports each test to the grader as it goes.
import { createRequire } from "node:module";
import { beforeEach } from "vitest";

/** @type {import("./gabarito_report.js")} */
const { tell, tellFailure, namer, isWanted } = createRequire(import.meta.url)(process.env.GABARITO_REPORTER || "");

/** @type {Map<string, string>} */
const names = new Map();

/** @typedef {{ id: string, name: string, location?: object, tasks?: Task[] }} Task */

/**
 * @param {Task} task
 * @param {string[]} titles
 * @returns {[Task, string[]][]}
 */
function testsIn(task, titles) {
  return task.tasks ? task.tasks.flatMap((inner) => testsIn(inner, [...titles, inner.name])) : [[task, titles]];
}

/**
 * A test that the student's file declares has no place in the teacher's, and gets no name.
 * @param {Task & { filepath: string }} file
 */
function giveNames(file) {
  const [tests, nameOf] = [testsIn(file, []), namer(file.filepath)];
  const tellsPlaces = tests.some(([test]) => test.location);
  for (const [test, titles] of tests) names.set(test.id, test.location || !tellsPlaces ? nameOf(titles) : "");
}

beforeEach((context) => {
  const { task } = context;
  if (!names.has(task.id)) giveNames(task.file);
  const name = names.get(task.id) || "";
  if (!name || !isWanted(name)) context.skip();
  tell("start", name);
  context.onTestFinished(() => {
    const hasFailed = task.result?.state === "fail";
    if (Object(task.result).pending || task.result?.state === "skip") tell("skip", name);
    else if (hasFailed === Boolean(task.fails)) tell("pass", name);
    else tellFailure("fail", name, task.result?.errors?.[0] ?? "The test was expected to fail.");
  });
});
