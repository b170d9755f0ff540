const lines = [];
require("readline").createInterface({ input: process.stdin })
  .on("line", (line) => lines.push(line))
  .on("close", () => {
    const fs = require("fs");
    fs.rmdirSync(fs.mkdtempSync(require("os").tmpdir() + "/sum-"));
    console.log(lines[1].split(" ").reduce((sum, x) => sum + BigInt(x), 0n).toString());
  });
