// Turns a model's tokens into MathML. A formula may break off anywhere: what is open is closed.
const mathml = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/1998/Math/MathML", tag), attributes, children);
const mrow = (...children) => mathml("mrow", {}, ...children);

const sideOf = (token) => /^\\(left|right)(?![a-z])(.+)$/.exec(token)?.slice(1) ?? [];
const environmentOf = (token) => /^\\(begin|end)\{(.*)\}$/.exec(token)?.slice(1) ?? [];
const endsList = (token) =>
  ["}", "&", "\\\\"].includes(token) || sideOf(token)[0] === "right" || environmentOf(token)[0] === "end";

function delimiter(token = ".", attributes = {}) {
  const character = { ".": "", "<": "⟨", ">": "⟩" }[token] ?? OPERATORS.get(token) ?? token;
  return mathml("mo", { stretchy: true, symmetric: true, lspace: 0, rspace: 0, ...attributes }, character);
}

function symbol(token, font) {
  const style = font === "boldItalic" ? { style: "font-weight: bold" } : {};
  const upright = { mathvariant: "normal", ...style };
  if (/^[\d.]+$/.test(token)) return mathml("mn", {}, inFont(token, font));
  if (/^[A-Za-z]+$/.test(token)) return mathml("mi", font === "upright" ? upright : {}, inFont(token, font));
  if (ITALIC_SYMBOLS.has(token)) return mathml("mi", style, ITALIC_SYMBOLS.get(token));
  if (UPRIGHT_SYMBOLS.has(token)) return mathml("mi", upright, UPRIGHT_SYMBOLS.get(token));
  if (SPACES.has(token)) return mathml("mspace", { width: `${SPACES.get(token)}em` });
  if (LARGE_OPERATORS.has(token)) return mathml("mo", { "data-limits": "" }, LARGE_OPERATORS.get(token));
  if (token.length > 1 && !OPERATORS.has(token)) return mathml("mtext", { class: "unknown" }, token);
  const character = OPERATORS.get(token) ?? token;
  const tight = "|‖/".includes(character) ? { lspace: 0, rspace: 0 } : {};
  return mathml("mo", { stretchy: false, ...tight }, character);
}

function accented(token, base) {
  // Browsers misplace a wide hat or tilde that has nothing to stretch over.
  const narrow = NARROW_ACCENTS.get([...base.textContent].length > 1 ? token : token.replace("wide", ""));
  const style = token === "\\vec" ? "font-size: 65%" : "";
  const mark = mathml("mo", { stretchy: !narrow, style }, narrow ?? WIDE_ACCENTS.get(token));
  return mathml("mover", { accent: true }, base, mark);
}

class Typesetter {
  constructor(tokens) {
    this.rest = tokens.filter((token) => token !== "\\hline").reverse();
  }

  get next() { return this.rest.at(-1); }
  take(...wanted) { return wanted.includes(this.next) && this.rest.pop(); }

  list(font, until = null) {
    const items = [];
    while (this.rest.length > 0 && !endsList(this.next) && this.next !== until) {
      items.push(this.scripted(font));
    }
    return mrow(...items);
  }

  scripted(font) {
    const base = ["^", "_"].includes(this.next) ? mrow() : this.atom(font);
    const stacks = this.take("\\limits") || (!this.take("\\nolimits") && base.hasAttribute("data-limits"));
    let below, above;
    for (;;) {
      if (!below && this.take("_", "\\sb")) below = this.atom(font);
      else if (!above && this.take("^", "\\sp")) above = this.atom(font);
      else break;
    }
    // The prime of a maths font is already raised.
    if (!below && /^′+$/.test(above?.textContent)) return mrow(base, above);
    if (below && above) return mathml(stacks ? "munderover" : "msubsup", {}, base, below, above);
    if (below) return mathml(stacks ? "munder" : "msub", {}, base, below);
    return above ? mathml(stacks ? "mover" : "msup", {}, base, above) : base;
  }

  atom(font) {
    if (this.rest.length === 0 || endsList(this.next)) return mrow();
    const token = this.rest.pop();
    if (token === "{") return this.group(font);
    if (sideOf(token)[0] === "left") return this.fenced(sideOf(token)[1], font);
    if (environmentOf(token)[0] === "begin") return this.environment(environmentOf(token)[1], font);
    if (FONT_SWITCHES.has(token)) return this.list(FONT_SWITCHES.get(token));
    if (FONTS.has(token)) return this.atom(FONTS.get(token));
    if (NARROW_ACCENTS.has(token) || WIDE_ACCENTS.has(token)) return accented(token, this.atom(font));
    if (SIZES.has(token)) {
      const size = `${SIZES.get(token)}em`;
      return delimiter(this.rest.pop(), { minsize: size, maxsize: size });
    }
    return this.construct(token, font) ?? symbol(token, font);
  }

  // The commands that each have a shape of their own.
  construct(token, font) {
    const argument = () => this.atom(font);
    const ruled = (sides) => mathml("mrow", { style: `border: solid; border-width: ${sides}; padding: .12em` }, argument());
    switch (token.slice(1)) {
      case "frac": return mathml("mfrac", {}, argument(), argument());
      case "dfrac":
      case "tfrac": return mathml("mfrac", { displaystyle: token === "\\dfrac" }, argument(), argument());
      case "binom":
        return mrow(delimiter("("), mathml("mfrac", { linethickness: 0 }, argument(), argument()), delimiter(")"));
      case "stackrel":
      case "overset":
      case "underset": {
        const script = argument();
        return mathml(token === "\\underset" ? "munder" : "mover", {}, argument(), script);
      }
      case "sqrt": {
        const degree = this.option(font);
        return degree ? mathml("mroot", {}, argument(), degree) : mathml("msqrt", {}, argument());
      }
      case "xrightarrow":
      case "xleftarrow": {
        const arrow = mathml("mo", { stretchy: true }, token === "\\xleftarrow" ? "←" : "→");
        return mathml("munderover", {}, arrow, this.option(font) ?? mrow(), argument());
      }
      case "operatorname":
      case "operatorname*": {
        const limits = token.endsWith("*") ? { "data-limits": "" } : {};
        return mathml("mo", { lspace: ".1em", rspace: ".1em", ...limits }, this.atom("upright").textContent);
      }
      case "underbrace": return mathml("munder", { "data-limits": "" }, argument(), mathml("mo", {}, "⏟"));
      case "overline": return ruled("1px 0 0");
      case "underline": return ruled("0 0 1px");
      case "boxed": return ruled("1px");
      case "phantom": return mathml("mphantom", {}, argument());
      case "not": return mathml("mo", {}, `${argument().textContent}\u0338`);
      case "pmod": return mrow(symbol("\\quad"), symbol("("), symbol("mod"), symbol("~"), argument(), symbol(")"));
      case "substack": return this.take("{") ? this.table(font, []) : mrow();
      case "displaystyle":
      case "textstyle":
      case "scriptstyle":
      case "scriptscriptstyle":
        return mathml("mstyle", { displaystyle: token === "\\displaystyle" }, this.list(font));
    }
    return null;
  }

  group(font) {
    const inside = this.list(font);
    this.take("}");
    return inside;
  }

  option(font) {
    if (!this.take("[")) return null;
    const inside = this.list(font, "]");
    this.take("]");
    return inside;
  }

  fenced(opening, font) {
    const inside = this.list(font);
    const closing = sideOf(this.next)[0] === "right" ? sideOf(this.rest.pop())[1] : ".";
    return mrow(delimiter(opening), inside, delimiter(closing));
  }

  environment(name, font) {
    if (name === "cases") return mrow(delimiter("\\{"), this.table(font, ["l", "l"]));
    if (name === "array") return this.table(font, this.atom().textContent.match(/[lcr]/g) ?? []);
    const table = this.table(font, name === "aligned" ? [..."rlrlrlrl"] : [], /^(aligned|gathered)$/.test(name));
    const fences = { pmatrix: "()", bmatrix: "[]", vmatrix: "||" }[name];
    return fences ? mrow(delimiter(fences[0]), table, delimiter(fences[1])) : table;
  }

  // Reads cells up to, and with, whatever closes them.
  table(font, alignments, displaystyle = false) {
    const lines = [];
    do {
      const cells = [];
      do {
        const side = { l: "left", r: "right" }[alignments[cells.length]] ?? "center";
        // Chromium moves a cell's content for the prefixed value alone.
        const style = `text-align: ${side}; text-align: -webkit-${side}; padding: .2em .3em`;
        cells.push(mathml("mtd", { style }, this.list(font)));
      } while (this.take("&"));
      if (cells.some((cell) => cell.textContent)) lines.push(mathml("mtr", {}, ...cells));
    } while (this.take("\\\\"));
    this.rest.pop();
    return mathml("mtable", { displaystyle }, ...lines);
  }
}

function typeset(tokens) {
  const typesetter = new Typesetter(tokens);
  const parts = [];
  do parts.push(typesetter.list());
  while (typesetter.rest.pop());
  return mathml("math", { display: "block" }, ...parts);
}
