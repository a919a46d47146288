{
  const element = (id) => document.getElementById(id);
  const pixels = (canvas) => new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
  const digest = (id) => pixels(element(id)).reduce((sum, pixel) => (Math.imul(sum, 31) + pixel) | 0, 0);
  const look = () => ({
    step: +element("scrub").value, button: element("play").textContent, status: element("status").textContent,
    scene: digest("scene"), network: digest("network"), actions: digest("actions"),
  });

  const start = look();
  advance(60);
  const played = look();
  element("play").click();
  advance(60);
  const paused = look();
  element("scrub").value = element("scrub").max;
  element("scrub").dispatchEvent(new Event("input"));
  const colours = (canvas) => new Set(pixels(canvas)).size;
  report({
    start, played, paused, scrubbed: look(),
    orderColours: colours(element("order")), curveColours: colours(document.querySelector("#curve canvas")),
  });
}
