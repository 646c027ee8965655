// What both pages use. Text from the run reaches the page as text nodes only, never as HTML.
"use strict";

const $ = (id) => document.getElementById(id);
const run = JSON.parse($("data").textContent);

const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
const percent = (share) => (share < 0.0005 ? "< 0.1 %" : `${(100 * share).toFixed(1)} %`);
const greatest = (values) => values.reduce((a, b) => Math.max(a, b), 1e-9);
const sizeOf = ([height, width]) => `${width} × ${height}`;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const figure = (picture, caption) => html("figure", {}, picture, html("figcaption", {}, caption));

// Colours are [red, green, blue, alpha].
const GREY = (value) => [value, value, value, 255];
const WARM = (share) => [240, 90, 10, 205 * share];
const COOL = (share) => [20, 110, 220, 190 * share];
function GLOW(value) {
  const stops = [[12, 10, 40], [95, 20, 110], [200, 65, 75], [250, 150, 20], [252, 250, 190]];
  const place = (value / 256) * (stops.length - 1);
  const [low, high] = stops.slice(Math.floor(place));
  return [...low.map((start, i) => start + (high[i] - start) * (place % 1)), 255];
}

function canvasOf(width, height, values, colour, crisp = true) {
  const canvas = html("canvas", { width, height, class: crisp ? "crisp" : "" });
  const image = new ImageData(width, height);
  values.forEach((value, i) => image.data.set(colour(value), 4 * i));
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
const pictureOf = ({ width, height, pixels }, colour = GREY, crisp = true) =>
  canvasOf(width, height, bytesOf(pixels), colour, crisp);
const original = () =>
  html("img", { src: `data:image/jpeg;base64,${run.original}`, alt: "The image that was read" });

// Pictures on top of each other, each stretched to a box of this width over height.
const layers = (aspect, ...pictures) =>
  html("div", { class: "layers", style: `aspect-ratio: ${aspect}` }, ...pictures);

// An outline on layers(), by shares of their width and height.
function frame(left, top, right, bottom) {
  const inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
  return html("div", { class: "frame", style: `inset: ${inset}; width: auto; height: auto` });
}

// Each row has a label, a share from 0 to 1, and a style: "chosen", "barred" or "".
function showBars(holder, rows) {
  holder.replaceChildren(...rows.map(({ label, share, style }) =>
    html("div", { class: style }, html("code", {}, label),
         html("i", { style: `width: ${100 * share}%` }), html("output", {}, percent(share)))));
}

function press(holder, index) {
  [...holder.children].forEach((button, i) => button.setAttribute("aria-pressed", i === index));
}

// A row of buttons, of which one is pressed.
function offer(holder, labels, first, choose) {
  const buttons = labels.map((label) => html("button", {}, label));
  buttons.forEach((button, index) => button.addEventListener("click", () => {
    press(holder, index);
    choose(index);
  }));
  holder.replaceChildren(...buttons);
  buttons[first].click();
}

function showChannels(holder, map, aspect, caption = (i) => `channel ${map.channels[i]}`) {
  holder.replaceChildren(...map.pictures.map((picture, i) =>
    figure(layers(aspect, pictureOf(picture, GLOW)), caption(i))));
}

function offerMaps(noun, aspect) {
  offer($("map-choice"), run.maps.map((map) => `${noun} ${map.number}`), 0, (index) => {
    const map = run.maps[index];
    $("map-size").textContent = `${sizeOf(map.shape)} places, ${map.shape[2]} channels.`;
    showChannels($("maps"), map, aspect);
  });
}

// A link's data-file is a source file, and its data-find is the text to open it at.
function openSource({ file, find }) {
  const text = run.sources[file];
  const at = text.indexOf(find);
  const mark = html("mark", {}, at < 0 ? "" : find);
  $("source-path").textContent = file;
  $("source-text").replaceChildren(
    text.slice(0, Math.max(at, 0)), mark, text.slice(at < 0 ? 0 : at + find.length));
  $("source").showModal();
  mark.scrollIntoView({ block: "center" });
}

for (const link of document.querySelectorAll("a[data-file]")) {
  filled(link, { href: "#source" }, [html("code", {}, link.dataset.file)]);
  link.addEventListener("click", (event) => {
    event.preventDefault();
    openSource(link.dataset);
  });
}
for (const section of document.querySelectorAll("section")) {
  $("stages").append(html("a", { href: `#${section.id}` }, section.querySelector("h2").textContent));
}
for (const passage of document.querySelectorAll("[data-method]")) {
  passage.hidden = !passage.dataset.method.split(" ").includes(run.raw ? "raw" : run.preparation.method);
}
$("name").textContent = new TextDecoder().decode(bytesOf(run.name));
$("checksum").textContent = run.checksum;
document.title = document.querySelector("h1").textContent;
