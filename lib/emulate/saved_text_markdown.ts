// Blanks the Markdown around fenced code.
import { blankLines, hasKernelKeyword, listTokens } from "./saved_text_tokens.ts";

interface Fence {
  start: number;
  end: number;
  language: string;
}

const FENCE_LINE = /^[ \t]*(?:`{3,}[^`\n]*|~{3,}[^~;\n]*)$/gm;
const CPP_LANGUAGE = /^(?:c|cc|cpp|cxx|c\+\+|cu|cuh|cuda(?:-?c(?:pp|\+\+)?)?|h|hpp)$/;
/** Tells code from the shell commands and program output that untagged blocks also hold. */
const CPP_LINE = /[;{}][ \t]*(?:\/[/*].*)?$|^[ \t]*(?:#[ \t]*(?:include|define|pragma)\b|\/\/)/m;

/** The next fence, whatever surrounds it. */
function findFence(text: string, offset: number): Fence | undefined {
  FENCE_LINE.lastIndex = offset;
  const match = FENCE_LINE.exec(text);
  if (!match) return undefined;
  const language = /\w[\w+-]*/.exec(match[0])?.[0].toLowerCase() ?? "";
  return { start: match.index, end: match.index + match[0].length, language };
}

/** The next fence that is in no C++ comment or literal. */
function findFenceInCode(text: string, offset: number): Fence | undefined {
  let fence = findFence(text, offset);
  for (const token of listTokens(text, offset)) {
    if (fence && fence.start < token.offset) fence = findFence(text, token.offset);
    if (!fence || fence.start === token.offset) return fence;
  }
}

/** A `// call:` line may have been added outside the fence. */
const blankProse = (prose: string) => prose.replace(/^(?!\/\/).+/gm, "");

/** Text with no fence, or with fences only in its comments, is returned as it is. */
export function blankMarkdown(text: string): string {
  // In prose, a glob such as src/*.cu opens no comment.
  const first = findFenceInCode(text.replace(/(?<=\w)\/\*(?=[.*])/g, "  "), 0);
  if (!first) return text;
  const before = text.slice(0, first.start);
  // A copy that started just below the opening fence has only the closing one.
  const isClosing = !first.language && hasKernelKeyword(before) && /\}\s*$/.test(before);
  let result = isClosing ? before : "";
  let offset = isClosing ? first.end : 0;
  for (let opening; (opening = findFence(text, offset));) {
    const { language, start, end } = opening;
    const isCpp = CPP_LANGUAGE.test(language);
    const closing = isCpp || !language
      ? findFenceInCode(text, end) ?? findFence(text, end)
      : findFence(text, end);
    const block = text.slice(end, closing?.start);
    const isCode = isCpp || !language && CPP_LINE.test(block);
    result += blankProse(text.slice(offset, start)) + (isCode ? block : blankLines(block));
    offset = closing?.end ?? text.length;
  }
  return result + blankProse(text.slice(offset));
}
