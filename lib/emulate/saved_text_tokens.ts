// Splits text that may not be valid C++ yet into comments, literals and the rest.

export interface Token {
  kind: "comment" | "literal" | "space" | "code";
  text: string;
  offset: number;
}

export const DOUBLE_QUOTES = "“”„‟″＂";
export const SINGLE_QUOTES = "‘’‚‛′＇";

/** A literal that ends at the first of `closers`. */
const matchQuoted = (openers: string, closers: string) =>
  String.raw`[${openers}](?:[^${closers}\\\n]|\\[^])*[${closers}]`;

const LITERALS = [
  String.raw`(?:u8|[uUL])?R"(?<delimiter>[^\s()\\]{0,16})\([^]*?(?:\)\k<delimiter>"|$)`,
  ...[['"', DOUBLE_QUOTES], ["'", SINGLE_QUOTES]].flatMap(([ascii, typographic]) => [
    matchQuoted(ascii, ascii),
    matchQuoted(ascii + typographic, ascii + typographic),
  ]),
];

const TOKEN = new RegExp(
  [
    // A backslash after a non-ASCII character is the second byte of one, and continues no comment.
    String.raw`(?<comment>//(?:[^\n]|(?<=\p{ASCII}\\)\n)*|/\*[^]*?(?:\*/|$))`,
    `(?<literal>${LITERALS.join("|")})`,
    String.raw`(?<space>\n|[ \t]+)`,
    // Neither the apostrophe in 1'000 nor an escaped quote opens a literal.
    String.raw`\d(?:'?\w)*|\\[\\"'${DOUBLE_QUOTES}${SINGLE_QUOTES}]|\w+|[^]`,
  ].join("|"),
  "uy",
);

/** The token that starts at `offset`, which is less than `text.length`. */
export function readToken(text: string, offset: number): Token {
  TOKEN.lastIndex = offset;
  const match = TOKEN.exec(text)!;
  const { comment, literal, space } = match.groups!;
  const kind = comment ? "comment" : literal ? "literal" : space ? "space" : "code";
  return { kind, text: match[0], offset };
}

export function* listTokens(text: string, offset = 0): Generator<Token> {
  while (offset < text.length) {
    const token = readToken(text, offset);
    yield token;
    offset += token.text.length;
  }
}

/** The text from `offset` to the end of its line. */
export function readRestOfLine(text: string, offset: number): string {
  const end = text.indexOf("\n", offset);
  return text.slice(offset, end < 0 ? undefined : end);
}

/** Keeps only the line breaks. */
export const blankLines = (text: string): string => text.replace(/[^\n]+/g, "");

export const hasKernelKeyword = (text: string): boolean =>
  listTokens(text).some((token) => token.text === "__global__");
