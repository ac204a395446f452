// Plotly in jsdom, and resvg. Loading them takes a second, so only render.ts does, on first use.
import { readFileSync } from "node:fs";
import { initWasm, Resvg } from "@resvg/resvg-wasm";
import { encode } from "fast-png";
import gifenc from "gifenc";
import { JSDOM, VirtualConsole } from "jsdom";
import opentype from "opentype.js";
import type { Figure } from "./figure.ts";
import { runPlotly } from "./plotly.ts";
import { type Advance, geometryMethods } from "./svg_geometry.ts";

export interface Engine {
  draw(figure: Pick<Figure, "data" | "layout">): Promise<string>;
  /** `comment` is ASCII, and is stored uncompressed. */
  toPng(svg: string, scale: number, comment: string): Uint8Array;
}

interface Font {
  unitsPerEm: number;
  charToGlyph(character: string): { advanceWidth?: number };
}

interface Plotly {
  toImage(figure: unknown, options: Record<string, unknown>): Promise<string>;
}

function packageFile(specifier: string): Uint8Array<ArrayBuffer> {
  return new Uint8Array(readFileSync(new URL(import.meta.resolve(specifier))));
}

function advanceIn(files: readonly Uint8Array<ArrayBuffer>[]): Advance {
  const fonts: Font[] = files.map((file) => opentype.parse(file.buffer, { lowMemory: true }));
  return (text, bold) => {
    const font = fonts[Number(bold)];
    const units = [...text].reduce((sum, c) => sum + (font.charToGlyph(c).advanceWidth ?? 0), 0);
    return units / font.unitsPerEm;
  };
}

export async function loadEngine(): Promise<Engine> {
  const fontBuffers = ["DejaVuSans", "DejaVuSans-Bold"]
    .map((name) => packageFile(`dejavu-fonts-ttf/ttf/${name}.ttf`));
  // The page runs no script of its own and loads nothing.
  const page = new JSDOM("", {
    runScripts: "outside-only",
    virtualConsole: new VirtualConsole(),
  });
  const { window } = page;
  window.structuredClone = structuredClone;
  Object.assign(window.SVGElement.prototype, geometryMethods(advanceIn(fontBuffers)));
  window.URL.createObjectURL = () => "";
  window.HTMLCanvasElement.prototype.getContext = () => null;
  window.requestAnimationFrame = (callback: () => void) => window.setTimeout(callback, 0);
  await runPlotly(page.getInternalVMContext());
  const plotly: Plotly = window.Plotly;
  await initWasm(packageFile("@resvg/resvg-wasm/index_bg.wasm"));

  return {
    draw({ data, layout }) {
      // Plotly only accepts plain objects of its own realm.
      const copy = window.JSON.parse(JSON.stringify({ data, layout }));
      const { width, height } = layout;
      const options = JSON.stringify({ format: "svg", width, height, imageDataOnly: true });
      return plotly.toImage(copy, window.JSON.parse(options));
    },
    toPng(svg, scale, comment) {
      const resvg = new Resvg(svg, {
        background: "white",
        fitTo: { mode: "zoom", value: scale },
        font: { fontBuffers, defaultFontFamily: "DejaVu Sans" },
      });
      const image = resvg.render();
      const { width, height, pixels } = image;
      image.free();
      resvg.free();
      // With a palette, a chart is half the size, which is what lets the notebooks keep them.
      const palette = gifenc.quantize(pixels, 256);
      const data = gifenc.applyPalette(pixels, palette);
      const text = { Comment: comment };
      // Level 9 takes four times as long, and saves under a tenth.
      return encode({ width, height, data, channels: 1, palette, text }, { zlib: { level: 6 } });
    },
  };
}
