// Tells a student who waits to present that they are called, also while this tab is out of sight.
"use strict";

(() => {
  const PAUSE = 2000;
  const title = document.title;

  /** A browser allows it only after the student has used the page. */
  function ring() {
    if (!navigator.userActivation?.hasBeenActive) return;
    navigator.vibrate?.([300, 150, 300]);
    const sound = new AudioContext();
    const [tone, volume] = [new OscillatorNode(sound, { frequency: 880 }), new GainNode(sound, { gain: 0.15 })];
    tone.connect(volume).connect(sound.destination);
    tone.addEventListener("ended", () => sound.close());
    tone.start();
    tone.stop(sound.currentTime + 0.5);
  }

  function showInTitle() {
    const call = document.querySelector(".call strong");
    document.title = call ? `🔔 ${call.textContent}` : title;
  }

  /** Its call, if it has one. Undefined while the server is away.
   * @param {HTMLElement} banner */
  async function callFor(banner) {
    try {
      const answer = await fetch(banner.dataset.call ?? "");
      if (!answer.ok) return undefined;
      return new DOMParser().parseFromString(await answer.text(), "text/html").querySelector(".call");
    } catch {
      return undefined;
    }
  }

  /** @param {HTMLElement} banner */
  async function watch(banner) {
    const call = await callFor(banner);
    if (call !== undefined && call?.textContent !== banner.querySelector(".call")?.textContent) {
      banner.replaceChildren(...(call ? [call] : []));
      showInTitle();
      if (call) ring();
    }
    setTimeout(watch, PAUSE, banner);
  }

  showInTitle();
  document.querySelectorAll("[data-call]").forEach((banner) => setTimeout(watch, PAUSE, banner));
})();
