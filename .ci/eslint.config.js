// For the pages' scripts, which browsers run as they are.
module.exports = [
  require("@eslint/js").configs.recommended,
  { languageOptions: { sourceType: "script", globals: require("globals").browser } },
  { files: ["**/desk/scripts/*.js"], languageOptions: { sourceType: "module" } },
  { files: ["**/support/*.js"], languageOptions: { sourceType: "commonjs", globals: require("globals").node } },
  { files: ["**/support/*.mjs"], languageOptions: { sourceType: "module", globals: require("globals").node } },
];
