/** What a task accepts, declared once for both its parsing and its `--help`. */
import * as commander from "commander";
import { InvalidArgumentError } from "../../lib/base/errors.ts";
import { invocation } from "../../lib/base/names.ts";

/**
 * Each is a flag that takes a value if `value` names one, and otherwise a switch. Omitting a
 * `required` flag is an error, and so is repeating one that is not `repeatable`. A name of one
 * letter has one dash.
 */
export type Options = Record<
  string,
  { value?: string; required?: boolean; repeatable?: boolean; help: string }
>;

export interface Command<O extends Options = Options> {
  /** The task's name, such as "bench". */
  name: string;
  summary: string;
  /**
   * Arguments that are not flags, such as `{ usage: "FILE", min: 1, max: 1 }`. If they are
   * `verbatim`, they are another program's command line, and our flags end where it starts.
   */
  positionals?: { usage: string; min?: number; max?: number; verbatim?: boolean };
  options: O;
  /** Text for the end of the help: examples, exit codes. */
  notes?: string;
}

export type Flags<O extends Options> = {
  [Name in keyof O]: O[Name] extends { value: string; required: true } ? string
    : O[Name] extends { repeatable: true } ? string[]
    : O[Name] extends { value: string } ? string | undefined
    : boolean;
};

export interface Arguments<O extends Options> {
  flags: Flags<O>;
  positionals: string[];
}

/** A parser for the positional arguments of `command`, with its help. It has no flags yet. */
function createParser({ name, summary, positionals, notes }: Command): commander.Command {
  const { usage = "", min = 0, max = positionals ? Infinity : 0, verbatim = false } = positionals ??
    {};
  const parser = new commander.Command(invocation(name)).description(summary)
    .usage(verbatim ? `[options] ${usage}` : `${usage} [options]`.trim())
    .passThroughOptions(verbatim).allowExcessArguments(max === Infinity)
    .addHelpText("after", notes ? `\n${notes.trim()}` : "")
    .configureHelp({ helpWidth: 100 }).configureOutput({ outputError() {} }).exitOverride();
  for (let index = 0; index < (max === Infinity ? min : max); index++) {
    parser.argument(index < min ? `<${usage}>` : `[${usage}]`);
  }
  return parser;
}

/** Undefined if `typed` asks for help, which is then printed. Bad input is an InvalidArgumentError. */
export function parseCommand<const O extends Options>(
  command: Command<O>,
  typed: readonly string[],
): Arguments<O> | undefined {
  // `deno task NAME -- --flag` passes the separator on.
  const argv = typed.slice(typed[0] === "--" && typed[1]?.startsWith("--") ? 1 : 0);
  const parser = createParser(command);
  const declared = Object.entries(command.options).map(([flag, declaration]) => {
    const { value, required, repeatable, help } = declaration;
    const spelling = `${flag.length > 1 ? "--" : "-"}${flag}`;
    const option = new commander.Option(`${spelling}${value ? ` <${value}>` : ""}`, help)
      .makeOptionMandatory(required ?? false);
    option.negate = false; // --no-check is a switch like any other
    // commander accepts a repeated flag, an empty value, and the next flag as a value.
    if (value) {
      option.argParser((text, previous: string | string[] | undefined) => {
        if (text === "--help" || text === "-h") parser.help();
        if (previous && !repeatable) throw new InvalidArgumentError(`${spelling} is given twice`);
        if (!text || text.startsWith("--") && argv.includes(text)) {
          throw new InvalidArgumentError(`${spelling} needs a value: ${value}`);
        }
        return repeatable ? [...previous ?? [], text] : text;
      });
    }
    parser.addOption(option);
    return {
      flag,
      key: option.attributeName(),
      absent: repeatable ? [] : value ? undefined : false,
    };
  });
  // After an unknown flag, the built-in help option would also match a -h in verbatim arguments.
  parser.helpOption(false).option("-h, --help", "Show this help.")
    .on("option:help", () => parser.help());

  try {
    parser.parse(argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof commander.CommanderError)) throw error;
    if (error.code === "commander.help") return undefined;
    throw new InvalidArgumentError(error.message.replace(/^error: /, "").replace(/\s+/g, " "));
  }
  const flags = declared.map(({ flag, key, absent }) => [flag, parser.opts()[key] ?? absent]);
  return { flags: Object.fromEntries(flags), positionals: parser.args };
}
