// For the pages' scripts, which browsers run as they are.
module.exports = [
  require("@eslint/js").configs.recommended,
  { languageOptions: { sourceType: "script", globals: require("globals").browser } },
  { files: ["**/desk/scripts/*.js"], languageOptions: { sourceType: "module" } },
];
