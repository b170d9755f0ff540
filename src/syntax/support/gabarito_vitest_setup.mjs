// Vitest runs this before each file of tests. It reports each test to the grader as it goes.
import { createRequire } from "node:module";
import { beforeEach } from "vitest";

/** @type {import("./gabarito_report.js")} */
const { tell, tellFailure, namer, isWanted } = createRequire(import.meta.url)(process.env.GABARITO_REPORTER || "");

/** @type {Map<string, string>} */
const names = new Map();

/**
 * @param {{ id: string, name: string, tasks?: object[] }} task
 * @param {string[]} titles
 * @param {(titles: string[]) => string} nameOf
 */
function giveNames(task, titles, nameOf) {
  if (!task.tasks) names.set(task.id, nameOf(titles));
  for (const inner of /** @type {(typeof task)[]} */ (task.tasks || [])) giveNames(inner, [...titles, inner.name], nameOf);
}

beforeEach((context) => {
  const { task } = context;
  if (!names.has(task.id)) giveNames(task.file, [], namer(task.file.filepath));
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
