/** Pictures. A page holds each as a data URL, with its size, until it is written somewhere. */
import { Buffer } from "node:buffer";
import { posix } from "node:path";
import type { Element, Root } from "hast";
import { selectAll } from "hast-util-select";
import { h } from "hastscript";
import { imageSize } from "image-size";
import { WIDTH } from "../../present/plots/figure.ts";

const EXTENSIONS: Record<string, string> = {
  "image/svg+xml": "svg",
  "image/png": "png",
  "image/jpeg": "jpg",
  "image/gif": "gif",
  "image/webp": "webp",
};

export const PICTURE_TYPES: readonly string[] = Object.keys(EXTENSIONS);

/** The size of a plot's ticks, which are its smallest labels. */
const PLOT_LABEL_PX = 11;

function smallestLabel(svg: string): number {
  const sizes = [...svg.matchAll(/font-size[=:] *"?([\d.]+)/g)].map(([, size]) => Number(size));
  return sizes.length ? Math.min(...sizes.filter(Boolean)) : PLOT_LABEL_PX;
}

function measured(bytes: Uint8Array): { width: number; height: number; type?: string } {
  try {
    return imageSize(bytes);
  } catch {
    // An SVG need not state a size. Browsers then give it the width that there is.
    return { width: WIDTH, height: WIDTH / 2, type: "svg" };
  }
}

export function picture(bytes: Buffer, alt: string): Element {
  const { width, height, type } = measured(bytes);
  const mime = PICTURE_TYPES.find((mime) => EXTENSIONS[mime] === type) ?? "image/png";
  // Plots are drawn finer than they are laid out.
  const scale = type === "svg" ? 1 : Math.min(1, WIDTH / width);
  return h("img", {
    src: `data:${mime};base64,${bytes.toString("base64")}`,
    alt: alt.replace(/\s+/g, " ").trim(),
    width: Math.round(scale * width),
    height: Math.round(scale * height),
    dataLabelPx: type === "svg" ? smallestLabel(bytes.toString()) : PLOT_LABEL_PX,
  });
}

export interface PictureSize {
  width: number;
  height: number;
  /** The height of its smallest label at that size. */
  labelPx: number;
}

export function sizeOf({ properties: { width, height, dataLabelPx } }: Element): PictureSize {
  return { width: Number(width), height: Number(height), labelPx: Number(dataLabelPx) };
}

/** The content of a data URL of a picture, and the ending of a file for it. */
export function decode(url: string): { bytes: Buffer; extension: string } | undefined {
  const [, mime, data] = /^data:([^;,]+);base64,(.*)$/s.exec(url) ?? [];
  if (!PICTURE_TYPES.includes(mime)) return undefined;
  return { bytes: Buffer.from(data, "base64"), extension: EXTENSIONS[mime] };
}

/** Points each picture at a file in the folder NAME_files beside its page. Returns those files. */
export function detachPictures(tree: Root, name: string): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  for (const { properties } of selectAll("img", tree)) {
    const found = decode(String(properties.src));
    if (!found) continue;
    const file = posix.join(`${name}_files`, `${name}_${files.size + 1}.${found.extension}`);
    files.set(file, found.bytes);
    properties.src = file.split("/").map(encodeURIComponent).join("/");
  }
  return files;
}
