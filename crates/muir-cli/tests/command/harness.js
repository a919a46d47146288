// Runs before the page's scripts: collects errors, and puts animation frames under the test's control.
const errors = [];
window.addEventListener("error", (event) => errors.push(event.message), true);

let nextFrame = null, clock = 0;
window.requestAnimationFrame = (callback) => { nextFrame = callback; };
window.cancelAnimationFrame = () => { nextFrame = null; };
function advance(count) {
  for (let i = 0; i < count; i++) {
    const callback = nextFrame;
    nextFrame = null;
    callback?.(clock += 16);
  }
}

function report(found) {
  const requests = document.querySelectorAll("[src], link[href]:not([href^='data:'])").length + performance.getEntriesByType("resource").length;
  const text = JSON.stringify({ ...found, errors, requests }).replaceAll("<", "\\u003c");
  document.body.insertAdjacentHTML("beforeend", `<script id="found">${text}<\/script>`);
}
