// Without a script, the browser's own menu prints the page.
"use strict";

(() => {
  const button = document.getElementById("print");
  button?.removeAttribute("hidden");
  button?.addEventListener("click", () => window.print());
})();
