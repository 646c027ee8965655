// Steps through the decoding of a formula. `overlay(values, colour)` draws a value for each patch
// over the prepared image.
function startPlayer(patches, overlay) {
  const MILLISECONDS = 550;
  const TOKENS_LISTED = 14;
  const { steps, vocabulary } = run;
  const last = steps.length - 1;
  let current = 0;
  let timer = null;

  function summedAttention(some) {
    const sum = new Float32Array(patches);
    for (const { attention } of some) for (const [patch, weight] of attention) sum[patch] += weight;
    return sum;
  }

  // A hypothesis's last tokens. One is bold from where it parts from the winner.
  function tokensOf(place) {
    const nodes = [];
    for (let i = current; i > 0 && nodes.length < TOKENS_LISTED; --i) {
      const [parent, token] = steps[i].beam[place];
      nodes.unshift(html(place === steps[i].winner ? "span" : "b", {}, vocabulary[token]));
      place = parent;
    }
    return [current > TOKENS_LISTED ? "…" : vocabulary[0], ...nodes];
  }

  function showGaze() {
    const attention = summedAttention([steps[current]]);
    const peak = greatest(attention);
    const columns = run.positions.shape[1];
    const across = ((attention.indexOf(peak) % columns) + 0.5) / columns;
    $("attention").replaceChildren(overlay(attention, (weight) => WARM(weight / peak)));
    $("coverage").replaceChildren(
      overlay(summedAttention(steps.slice(0, current)), (sum) => COOL(Math.sqrt(Math.min(sum, 1)))));
    for (const view of [$("attention"), $("coverage")]) {
      view.scrollLeft = across * view.scrollWidth - view.clientWidth / 2;
    }
  }

  // The formula keeps its final shape, and each symbol appears in its place.
  function showSoFar() {
    const view = $("so-far");
    let right = 0;
    for (const element of view.querySelectorAll("[data-token]")) {
      const isWritten = Number(element.dataset.token) <= current;
      element.classList.toggle("unwritten", !isWritten);
      if (isWritten && element.children.length === 0) right = element.getBoundingClientRect().right;
    }
    view.scrollLeft += right - view.getBoundingClientRect().right + 20;
  }

  function show(index) {
    current = Math.max(0, Math.min(index, last));
    const { beam, winner, written, likeliest } = steps[current];
    $("step").value = current;
    $("step-number").textContent = `step ${current + 1} of ${steps.length}`;
    press($("written"), current);
    $("written").scrollTop = $("written").children[current].offsetTop - 40;
    showGaze();
    showBars($("likeliest"), likeliest.map(([token, share, allowed]) => ({
      label: vocabulary[token], share, style: token === written ? "chosen" : allowed ? "" : "barred",
    })));
    $("beam").replaceChildren(...beam.map(([, , total], place) =>
      html("div", { class: place === winner ? "chosen" : "" },
           html("code", {}, ...tokensOf(place)), html("output", {}, total.toFixed(2)))));
    showSoFar();
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    $("play").textContent = "Play";
  }
  function play() {
    if (current === last) show(0);
    timer = setInterval(() => (current < last ? show(current + 1) : pause()), MILLISECONDS);
    $("play").textContent = "Pause";
  }
  function goTo(index) {
    pause();
    show(index);
  }

  $("so-far").innerHTML = run.growing;
  $("step").max = last;
  $("step").addEventListener("input", () => goTo($("step").valueAsNumber));
  $("back").addEventListener("click", () => goTo(current - 1));
  $("forward").addEventListener("click", () => goTo(current + 1));
  $("play").addEventListener("click", () => (timer === null ? play() : pause()));
  offer($("written"), steps.map((step) => vocabulary[step.written]), 0, goTo);
}
