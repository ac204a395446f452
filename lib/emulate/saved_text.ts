// Turns source code as people save and paste it into text that a compiler accepts.
import { blankMagics } from "./saved_text_magics.ts";
import { blankMarkdown } from "./saved_text_markdown.ts";
import { DOUBLE_QUOTES, listTokens, SINGLE_QUOTES, type Token } from "./saved_text_tokens.ts";

const SPACES = /[\p{Zs}\p{Zl}\p{Zp}\x85]/gu;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
/** Full-width forms, ligatures, mathematical letters, the ellipsis and the Greek question mark. */
const COMPATIBILITY_FORMS = /[\uff01-\uff5e\ufb00-\ufb06\u{1d400}-\u{1d6a3}\u2026\u037e]/gu;
/** Typesetters turn `--` into a dash. It was one where a minus sign could not stand. */
const DECREMENT = /(?<=[\w\]])[–—](?= *[;)\]])|(?<=[;{]\s{0,80})[–—](?=[a-z_]\w* *[;)])/gi;

const LOOKALIKES = new Map(
  Object.entries({
    '"': DOUBLE_QUOTES,
    "'": SINGLE_QUOTES,
    "-": "\u2010\u2011\u2012\u2013\u2212",
    "*": "×∗⋅",
    "/": "÷∕⁄",
    "^": "ˆ",
    "~": "˜∼",
    "|": "∣",
    ".": "。",
    "[": "【",
    "]": "】",
    "<=": "≤⩽",
    ">=": "≥⩾",
    "!=": "≠",
    "->": "→",
  }).flatMap(([ascii, characters]) => [...characters].map((each) => [each, ascii] as const)),
);

const replaceLookalikes = (code: string) =>
  code.replace(SPACES, " ").replace(INVISIBLE, "").replace(DECREMENT, "--")
    .replace(COMPATIBILITY_FORMS, (character) => character.normalize("NFKC"))
    .replace(/\P{ASCII}/gu, (character) => LOOKALIKES.get(character) ?? character);

/** Only the delimiters of a literal are code. */
const normalizeLiteral = (literal: string) => literal.replace(/^.|.$/gu, replaceLookalikes);

function normalizeComment(comment: string): string {
  // These two comments are read by the judge.
  if (/^\/[/*]+\W*(?:call|imitates)\s*[:：]/i.test(comment)) return replaceLookalikes(comment);
  // In Shift-JIS, GBK and Big5, the last byte of a character can be that of a backslash.
  return comment.replace(SPACES, " ").replace(/(?<=\P{ASCII})\\$/u, "");
}

function replaceCharacters(text: string): string {
  let [result, code] = ["", ""];
  for (const token of listTokens(text)) {
    if (isCode(token)) code += token.text;
    else {
      const normalize = token.kind === "comment" ? normalizeComment : normalizeLiteral;
      result += replaceLookalikes(code) + normalize(token.text);
      code = "";
    }
  }
  return result + replaceLookalikes(code);
}

const isCode = ({ kind }: Token) => kind === "code" || kind === "space";

/** Idempotent, and every line keeps its number. */
export function normalizeSource(raw: string): string {
  let text = raw.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  // One step can uncover work for another, as a no-break space before a fence does.
  while (true) {
    const normalized = replaceCharacters(blankMagics(blankMarkdown(text)));
    if (normalized === text) return text;
    text = normalized;
  }
}

/** A sentence on the first non-ASCII character of `line` outside its comments and literals. */
export function describeForeignCharacter(line: string): string | undefined {
  const character = listTokens(line).filter(isCode)
    .find(({ text }) => /\P{ASCII}/u.test(text))?.text;
  if (!character) return undefined;
  if (character === "\uFFFD") {
    return "This line has a byte that is not UTF-8, shown as \uFFFD (U+FFFD); save the file as UTF-8.";
  }
  const codePoint = `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
  const name = /[\p{C}\p{Z}]/u.test(character)
    ? `an invisible character (${codePoint})`
    : `the character ${character} (${codePoint})`;
  return `This line has ${name}, which is not ASCII; retype it.`;
}
