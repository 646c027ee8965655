// Fills in formula.html.
const [rows, columns, width] = run.positions.shape;
const aspect = run.input.width / run.input.height;
const prepared = pictureOf(run.input).toDataURL();

// The prepared image under `above`. It is enlarged where there is room, and never shrunk.
function sheet(...above) {
  const view = layers(aspect, html("img", { src: prepared, alt: "" }), ...above);
  view.style.minWidth = `${run.input.width}px`;
  view.style.maxWidth = `${Math.min(4 * run.input.width, 260 * aspect)}px`;
  return view;
}
const heat = (values, colour) => canvasOf(columns, rows, values, colour);
const ruling = () =>
  html("div", { class: "ruled", style: `background-size: ${100 / columns}% ${100 / rows}%` });
function frameOf(patch) {
  const [x, y] = [patch % columns, Math.floor(patch / columns)];
  return frame(x / columns, y / rows, (x + 1) / columns, (y + 1) / rows);
}

// One head's weights for a patch: first on [CLS], then on each patch. A row of `values` is a
// token's queries and then its keys.
function attentionOf({ values, step }, head, patch) {
  const size = width / run.architecture.heads;
  const query = 2 * width * (1 + patch) + head * size;
  const scores = Array.from({ length: 1 + rows * columns }, (_, token) => {
    const key = 2 * width * token + width + head * size;
    let sum = 0;
    for (let i = 0; i < size; ++i) sum += values[query + i] * values[key + i];
    return (sum * step * step) / Math.sqrt(size);
  });
  const largest = scores.reduce((a, b) => Math.max(a, b));
  const weights = scores.map((score) => Math.exp(score - largest));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

const blocks = run.layers.map((layer) =>
  ({ ...layer, values: new Int16Array(bytesOf(layer.values).buffer) }));

function startSelfAttention() {
  const view = filled(sheet(ruling(), frameOf(0)), { tabindex: 0, "aria-label": "Patch to ask" }, []);
  let patch = run.steps[Math.floor(run.steps.length / 2)].attention[0]?.[0] ?? 0;
  let block;

  function headFigure(head) {
    const [onCls, ...weights] = attentionOf(block, head, patch);
    const peak = greatest(weights);
    const picture = sheet(heat(weights, (weight) => WARM(weight / peak)), frameOf(patch));
    picture.style.minWidth = picture.style.maxWidth = "";
    return figure(picture, `head ${head + 1}: peak ${percent(peak)}, [CLS] ${percent(onCls)}`);
  }
  function show() {
    view.lastChild.replaceWith(frameOf(patch));
    $("heads").replaceChildren(
      ...Array.from({ length: run.architecture.heads }, (_, head) => headFigure(head)));
  }
  function pick(x, y) {
    const within = (value, count) => Math.max(0, Math.min(Math.floor(value), count - 1));
    patch = within(y, rows) * columns + within(x, columns);
    show();
  }

  view.addEventListener("click", ({ clientX, clientY }) => {
    const box = view.getBoundingClientRect();
    pick(((clientX - box.left) / box.width) * columns, ((clientY - box.top) / box.height) * rows);
  });
  view.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!move) return;
    event.preventDefault();
    pick((patch % columns) + move[0], Math.floor(patch / columns) + move[1]);
  });
  $("query").append(view);
  offer($("layer-choice"), blocks.map(({ number }) => `Block ${number}`), 0, (index) => {
    block = blocks[index];
    show();
  });
}

// Wide pictures get wide tiles.
const tile = aspect > 16 ? "100%" : aspect > 6 ? "28rem" : aspect > 2 ? "min(14rem, 48%)" : "9rem";
document.body.style.setProperty("--tile", tile);
if (aspect > 6) $("summary").style.gridTemplateColumns = $("gaze").style.gridTemplateColumns = "100%";

$("original").append(original());
$("typeset").innerHTML = run.mathml;
$("latex").textContent = $("tidied").textContent = run.latex;
$("tokens").textContent = run.tokens.join(" ");
$("confidence").textContent = percent(run.confidence);
$("read-again").hidden = run.passes === 1 || run.pieces > 1;
$("in-pieces").hidden = run.pieces === 1;
$("pieces").textContent = run.pieces;

$("input").append(sheet());
$("input-size").textContent = sizeOf([run.input.height, run.input.width]);
offerMaps("Layer", aspect);

$("grid").append(sheet(ruling()));
$("grid-size").textContent = `${sizeOf([rows, columns])} patches, each of D = ${width} channels.`;
$("position-table").hidden = run.architecture.positions === "grid";
showChannels($("positions"), run.positions, aspect,
             (i) => `channel ${run.positions.channels[i]}: ${i < 4 ? "column" : "row"}`);

$("layers-left-out").hidden = blocks.length === run.architecture.depth;
$("attention-shown").hidden = blocks.length === 0;
if (blocks.length > 0) startSelfAttention();

startPlayer(rows * columns, (values, colour) => sheet(heat(values, colour)));
