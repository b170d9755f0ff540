// Runs Vitest on the files given, one at a time and in a thread of this process, where the grader's log is open.
"use strict";

const fs = require("fs");
const os = require("os");
const path = require("path");
const { pathToFileURL } = require("url");
const { tellFailure } = require("./gabarito_report.js");

/** @typedef {{ name: string, type: string, tasks?: Task[], result?: { errors?: unknown[] } }} Task */

/**
 * Tells what failed outside any test, such as a file that does not load.
 * @param {Task} task
 */
function tellNotes(task) {
  if (task.type === "test") return;
  task.result?.errors?.forEach((error) => tellFailure("note", task.name, error));
  task.tasks?.forEach(tellNotes);
}

async function main() {
  // Only a file in the project finds the project's Vitest.
  const [setup, entry] = [".gabarito-setup.mjs", ".gabarito-vitest.mjs"].map((name) => path.resolve(name));
  fs.copyFileSync(path.join(__dirname, "gabarito_vitest_setup.mjs"), setup);
  fs.writeFileSync(entry, 'export { startVitest } from "vitest/node";');
  process.env.GABARITO_REPORTER = path.join(__dirname, "gabarito_report.js");
  const { startVitest } = await import(pathToFileURL(entry).href);
  // Vitest's own limits are by the clock, so a busy machine would fail right programs.
  const options = {
    run: true, watch: false, pool: "threads", fileParallelism: false, testTimeout: 0, hookTimeout: 0, retry: 0, bail: 0,
    maxConcurrency: 1, cache: false, silent: true, allowOnly: true, reporters: ["dot"], coverage: { enabled: false },
  };
  const plugin = { name: "gabarito", config: () => ({ test: { setupFiles: [setup] } }) };
  const files = process.argv.slice(2).map((file) => path.resolve(file));
  const vitest = await startVitest("test", files, options, { cacheDir: path.join(os.tmpdir(), "vite"), plugins: [plugin] });
  vitest.state.getFiles().forEach(tellNotes);
  process.exit(0);
}

main();
