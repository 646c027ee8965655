// What every sheet needs: its data, and a way to save a label table.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
let unsaved = false;
window.onbeforeunload = (event) => { if (unsaved) event.preventDefault(); };

// A file's name may be any bytes, so it travels as Base64 and is saved as it came.
const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
const nameOf = (item) => new TextDecoder().decode(bytesOf(item.name));
const pictureOf = (item) => `data:image/jpeg;base64,${item.jpeg}`;

function cellOf(bytes) {
  const QUOTE = 34;
  if (!bytes.some((byte) => byte === QUOTE || byte < 32)) return bytes;
  const inner = [...bytes].flatMap((byte) => (byte === QUOTE ? [QUOTE, QUOTE] : [byte]));
  return Uint8Array.from([QUOTE, ...inner, QUOTE]);
}

// Each row has a `name` and a `label`.
function saveTable(rows) {
  const parts = rows.flatMap(({ name, label }) =>
    [cellOf(bytesOf(name)), "\t", cellOf(new TextEncoder().encode(label)), "\n"]);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["file\tlabel\n", ...parts]));
  link.download = "labels.tsv";
  link.click();
  unsaved = false;
}
