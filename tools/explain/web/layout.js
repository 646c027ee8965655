// Fills in layout.html.

// Each class's inset, as its left, top, width and height in a text area of 60 by 84.
const INSETS = new Map([
  ["C", [26, 24, 34, 36]], ["C-mirror", [0, 24, 34, 36]], ["L", [26, 0, 34, 42]],
  ["L-mirror", [0, 0, 34, 42]], ["U", [16, 0, 28, 48]], ["U-inverted", [16, 36, 28, 48]],
  ["O", [16, 24, 28, 36]], ["Y", [16, 0, 28, 42]], ["simple", null],
]);

function diagram(label) {
  const GAP = 4;
  const svg = (tag, attributes, ...children) =>
    filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
  const block = ([x, y, width, height], fill, margin = 0) =>
    svg("rect", { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin, fill });
  const inset = INSETS.get(label);
  const parts = [block([0, 0, 60, 84], "#fff", 6), block([0, 0, 60, 84], "#aab2bd")];
  if (label === "Y" || label === "simple") parts.push(block([30 - GAP / 2, 0, GAP, 84], "#fff"));
  if (inset) parts.push(block(inset, "#fff", GAP), block(inset, "#e8772e"));
  return svg("svg", { viewBox: "-6 -6 72 96", role: "img", "aria-label": label }, ...parts);
}

// A Gaussian blur along one axis. The image is reflected at its edges, as OpenCV does it.
function blur(values, width, sigma, across) {
  const reach = Math.round(3 * sigma);
  const taps = Array.from({ length: 2 * reach + 1 }, (_, i) => Math.exp(-(((i - reach) / sigma) ** 2) / 2));
  const total = taps.reduce((a, b) => a + b);
  const last = (across ? width : values.length / width) - 1;
  return Float32Array.from(values, (_, index) => {
    const here = across ? index % width : Math.floor(index / width);
    let sum = 0;
    for (let i = 0; i < taps.length; ++i) {
      const there = last - Math.abs(last - Math.abs(here + i - reach));
      sum += taps[i] * values[index + (there - here) * (across ? 1 : width)];
    }
    return sum / total;
  });
}

// The trainer's mask_text(), here so that its two settings can be tried.
function maskText(binary, width, length, threshold) {
  const lying = blur(blur(binary, width, length, true), width, 1, false);
  const standing = blur(blur(binary, width, 1, true), width, length, false);
  const kept = binary.map((_, i) => Math.max(lying[i], standing[i]) >= 255 * threshold);
  return { kept, masked: binary.map((value, i) => (kept[i] ? value : 255 - value)) };
}

function showMasking(aspect) {
  const { width, height, pixels } = run.binary;
  const binary = bytesOf(pixels);
  const { kept, masked } = maskText(binary, width, $("length").valueAsNumber, $("threshold").valueAsNumber);
  const view = (values, colour) => layers(aspect, canvasOf(width, height, values, colour, false));
  $("masked").replaceChildren(
    figure(view(binary, GREY), "binarised"),
    figure(view(kept, WARM), "long white runs"),
    figure(view(masked, GREY), "masked"));
  for (const id of ["length", "threshold"]) $(`${id}-shown`).textContent = $(id).value;
}

// All classes share one scale of colour.
function showEvidence({ label, evidence, constant }, aspect) {
  const [rows, columns] = run.maps.at(-1).shape;
  const peak = greatest(run.classes.flatMap((other) => other.evidence.map(Math.abs)));
  const colour = (term) => (term > 0 ? WARM(term / peak) : COOL(-term / peak));
  const heat = canvasOf(columns, rows, evidence, colour, false);
  $("evidence").replaceChildren(layers(aspect, pictureOf(run.input[0], GREY, false), heat));
  $("evidence").style.maxWidth = `${30 * aspect}rem`;
  const places = evidence.reduce((a, b) => a + b);
  $("score").textContent = `${label} scores ${(places + constant).toFixed(2)}: ` +
    `${places.toFixed(2)} from the ${evidence.length} places, and a constant of ${constant.toFixed(2)}.`;
}

function showPage(scan) {
  // A book's spine would make every picture a sliver.
  const moderate = (aspect) => Math.max(0.4, Math.min(aspect, 2.5));
  const whole = scan.naturalWidth / scan.naturalHeight;
  const [left, top, right, bottom] = run.area;
  const aspect = moderate((whole * (right - left)) / (bottom - top));

  showMasking(moderate(whole));
  for (const id of ["length", "threshold"]) {
    $(id).addEventListener("input", () => showMasking(moderate(whole)));
  }
  const isInk = !run.raw && run.preparation.method === "ink";
  const names = isInk ? ["ink", "smeared down", "smeared across"] : ["red", "green", "blue"];
  $("input").append(
    figure(layers(moderate(whole), original(), frame(...run.area)), "the part that is used"),
    ...run.input.map((channel, i) => figure(layers(aspect, pictureOf(channel, GREY, false)), names[i])));
  offerMaps("Stage", aspect);
  offer($("class-choice"), run.classes.map(({ label }) => label), 0,
        (index) => showEvidence(run.classes[index], aspect));
}

const answer = run.classes[0].label;
const hasOwnClasses = run.classes.some(({ label }) => !INSETS.has(label));
$("label").textContent = answer;
$("averaged").hidden = run.passes === 1;
$("own-classes").hidden = !hasOwnClasses;
$("input-size").textContent = sizeOf(run.size);
showBars($("probabilities"), run.classes.map(({ label, probability }) =>
  ({ label, share: probability, style: label === answer ? "chosen" : "" })));
for (const label of INSETS.keys()) {
  const style = label === answer && !hasOwnClasses ? "card chosen" : "card";
  $("diagrams").append(filled(figure(diagram(label), label), { class: style }, []));
}
const scan = original();
scan.addEventListener("load", () => showPage(scan));
$("original").append(scan);
