/** Markdown is the one text format that JupyterLab, GitHub and the exported posts all render. */

/** Keeps a name or label as text, whatever characters it holds. */
export function plain(text: string): string {
  return text.replace(/\s+/g, " ")
    .replace(/[&<>|\\`*[\]~${}]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, (c) => `&#${c.charCodeAt(0)};`);
}

export function fenced(language: string, code: string): string {
  const longestRun = Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longestRun + 1);
  return `${fence}${language}\n${code.trimEnd()}\n${fence}`;
}

export function folded(summary: string, markdown: string): string {
  return `<details>\n<summary>${plain(summary)}</summary>\n\n${markdown}\n\n</details>`;
}

/** A name as code, or as text if it holds anything that code could not keep as text. */
export function code(name: string): string {
  return /^[\w.]+$/.test(name) ? `\`${name}\`` : plain(name);
}

export function paragraphs(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** JSON values are valid YAML, whatever characters they hold. */
export function frontMatter(fields: Record<string, unknown>): string {
  const lines = Object.entries(fields).filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return `---\n${lines.join("\n")}\n---\n\n`;
}
