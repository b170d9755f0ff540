// Vitest runs this before each file of tests. It reports each test to the grader as it goes.
import { createRequire } from "node:module";
import { beforeEach } from "vitest";

/** @type {import("./gabarito_report.js")} */
const { tell, tellFailure, namer, isWanted } = createRequire(import.meta.url)(process.env.GABARITO_REPORTER || "");

/** @type {Map<string, string>} */
const names = new Map();

/** @typedef {{ id: string, name: string, tasks?: Task[] }} Task */

/**
 * @param {Task} task
 * @param {string[]} titles
 * @returns {[Task, string[]][]}
 */
function testsIn(task, titles) {
  return task.tasks ? task.tasks.flatMap((inner) => testsIn(inner, [...titles, inner.name])) : [[task, titles]];
}

/**
 * From the last, since a test that the student's file declares comes first, and must not take the name of the teacher's.
 * @param {Task & { filepath: string }} file
 */
function giveNames(file) {
  const nameOf = namer(file.filepath);
  for (const [test, titles] of testsIn(file, []).reverse()) names.set(test.id, nameOf(titles));
}

beforeEach((context) => {
  const { task } = context;
  if (!names.has(task.id)) giveNames(task.file);
  const name = names.get(task.id) || "";
  if (!isWanted(name)) context.skip();
  tell("start", name);
  context.onTestFinished(() => {
    const hasFailed = task.result?.state === "fail";
    if (Object(task.result).pending || task.result?.state === "skip") tell("skip", name);
    else if (hasFailed === Boolean(task.fails)) tell("pass", name);
    else tellFailure("fail", name, task.result?.errors?.[0] ?? "The test was expected to fail.");
  });
});
