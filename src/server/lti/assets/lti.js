// The last step of a page in a platform's frame. Without it, a button does the first and the platform offers the second.
"use strict";

{
  const returning = document.getElementById("returning");
  if (returning instanceof HTMLFormElement) returning.submit();

  // The platform closes its dialog on this message, which holds nothing to keep from anyone.
  if (document.getElementById("registered")) {
    (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
  }
}
