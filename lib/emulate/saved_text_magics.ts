// Blanks the IPython magics and shell commands that are copied from a notebook with the code.
import { blankLines, readRestOfLine, readToken } from "./saved_text_tokens.ts";

/** A cell in another language lasts until the next cell magic. */
const SCRIPT_CELL = /%%(?:bash|sh|shell|script|python3?)\b[^]*?(?=\n[ \t]*%%|$)/y;
const CELL_MAGIC = /%%[A-Za-z].*/y;
const LINE_MAGIC = /(?:%[A-Za-z]|![ \t]*[\w./~$])(?:.*\\\n)*.*/y;
/** For a file whose conditionals leave its brackets unbalanced. */
const KNOWN_COMMAND = /^(?:%(?:re)?load_ext |! ?(?:nvcc |nvidia-smi|nvprof |ncu |nsys |\.\/))/;

function matchAt(pattern: RegExp, text: string, offset: number): string | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0];
}

/**
 * No C++ declaration starts with `!` or `%`, so a line that does is a magic only where a
 * declaration could start: outside all brackets, after `;` or `}`.
 */
export function blankMagics(text: string): string {
  let [result, previous, depth] = ["", ";", 0];
  let [isLineStart, isDirective] = [true, false];

  function findMagic(offset: number): string | undefined {
    const cell = matchAt(SCRIPT_CELL, text, offset) ?? matchAt(CELL_MAGIC, text, offset);
    if (cell || !";}".includes(previous)) return cell;
    const line = readRestOfLine(text, offset);
    const isExpression = previous === "}" && /^%.*[;,]\s*$/.test(line);
    const isMagic = depth === 0 && !isExpression || KNOWN_COMMAND.test(line);
    return isMagic ? matchAt(LINE_MAGIC, text, offset) : undefined;
  }

  for (let offset = 0; offset < text.length;) {
    const token = readToken(text, offset);
    const magic = isLineStart && "!%".includes(token.text) ? findMagic(offset) : undefined;
    result += magic ? blankLines(magic) : token.text;
    if (token.text === "\n") {
      if (text[offset - 1] !== "\\") [isLineStart, isDirective] = [true, false];
    } else if (!magic && (token.kind === "code" || token.kind === "literal")) {
      isDirective ||= isLineStart && token.text === "#";
      isLineStart = false;
      if (!isDirective) {
        previous = token.text;
        depth += Number("([{".includes(previous)) - Number(")]}".includes(previous));
      }
    }
    offset += (magic ?? token.text).length;
  }
  return result;
}
