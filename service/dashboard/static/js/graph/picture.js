/** The drawings on screen as one SVG or PNG file, with their marks and their legend. */

import { html, svg } from "../dom.js";

const PAINT = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-opacity",
  "stroke-dasharray",
  "stroke-linecap",
  "opacity",
  "font-size",
  "font-weight",
  "text-anchor",
  "dominant-baseline",
  "paint-order",
];
const [MARGIN, LINE, SAMPLE_WIDTH, LETTER_WIDTH] = [20, 20, 34, 6.6];
const [PNG_SCALE, PNG_MOST_PIXELS] = [2, 6000];

/** A colour that CSS mixed, as one that any program reads. */
function plainColour(value) {
  if (!value.startsWith("oklab")) return value;
  const pen = html("canvas", { width: 1, height: 1 }).getContext("2d");
  pen.fillStyle = value;
  pen.fillRect(0, 0, 1, 1);
  return `rgb(${pen.getImageData(0, 0, 1, 1).data.slice(0, 3).join(", ")})`;
}

/** The shapes in an SVG element, painted as the style sheets paint them now. */
function painted(element) {
  const copy = (original) => {
    if (original instanceof Text) return original.data;
    const kept = [...original.attributes].filter(
      ({ name }) => !/^(style|tabindex|role|aria-|data-)/.test(name),
    );
    const style = getComputedStyle(original);
    const paint = PAINT.map((name) => [name, plainColour(style.getPropertyValue(name))]);
    const attributes = Object.fromEntries([
      ...kept.map(({ name, value }) => [name, value]),
      ...paint,
    ]);
    return svg(original.localName, attributes, [...original.childNodes].map(copy));
  };
  return [...element.children].filter((child) => !child.matches(".backdrop")).map(copy);
}

const at = (x, y, ...content) => svg("g", { transform: `translate(${x} ${y})` }, content);

/**
 * @param {{title?: string, drawing: SVGElement}[]} figures
 * @param {{x: number, y: number, width: number, height: number}} bounds Around each drawing.
 * @param {Element} legend
 */
export function pictureOf(figures, bounds, legend) {
  const { color, backgroundColor, fontFamily } = getComputedStyle(legend.parentElement);
  const words = (text, x = 0) => svg("text", { x, y: 10, fill: color, "font-size": 12 }, text);
  const entries = [...legend.children];
  const top = MARGIN + (figures[0].title ? LINE : 0);
  const [column, below] = [bounds.width + 2 * MARGIN, top + bounds.height + MARGIN];
  const longest = Math.max(0, ...entries.map(({ textContent }) => textContent.length));
  const width = Math.ceil(
    Math.max(figures.length * column, 2 * MARGIN + SAMPLE_WIDTH + longest * LETTER_WIDTH),
  );
  const height = Math.ceil(below + entries.length * LINE + MARGIN / 2);
  const left = (width - figures.length * column) / 2;
  return svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": fontFamily },
    svg("rect", { width, height, fill: backgroundColor }),
    figures.map(({ title, drawing }, place) => [
      title && at(left + place * column + MARGIN, MARGIN / 2, words(title)),
      at(
        left + (place + 0.5) * column - bounds.x,
        top + bounds.height / 2 - bounds.y,
        painted(drawing),
      ),
    ]),
    entries.map((entry, row) => {
      const sample = entry.querySelector("svg");
      const text = [...entry.childNodes]
        .filter((node) => node !== sample)
        .map((node) => node.textContent);
      return at(
        MARGIN,
        below + row * LINE,
        sample && painted(sample),
        words(text.join(""), sample ? SAMPLE_WIDTH : 0),
      );
    }),
  );
}

/** XML has no way to write a control character, which a name may hold. */
export const asSvg = (picture) =>
  new Blob([new XMLSerializer().serializeToString(picture).replace(/(?![\t\n])\p{Cc}/gu, " ")], {
    type: "image/svg+xml",
  });

export async function asPng(picture) {
  const image = html("img", { src: URL.createObjectURL(asSvg(picture)) });
  await image.decode();
  const scale = Math.min(PNG_SCALE, PNG_MOST_PIXELS / Math.max(image.width, image.height));
  const canvas = html("canvas", {
    width: Math.round(image.width * scale),
    height: Math.round(image.height * scale),
  });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
