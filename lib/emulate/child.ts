// A child process that answers one line at a time, and is killed when it takes too long.
import { getLimits, spawnConfined } from "./confinement.ts";
import type { Access } from "./sandbox.ts";
import { describeLimit, type Supervised } from "./supervisor.ts";

/** Starts a line of stdout that is a reply. All other output is the kernel's own printf. */
export const REPLY_MARK = "\x1e";
const KEPT_CHARACTERS = 16_000;

export type Answer<Reply> =
  | { kind: "reply"; reply: Reply }
  | { kind: "timeout" }
  /** A "machine" failure is not the program's doing: see Termination. */
  | { kind: "exit" | "machine"; status: string; stderr: string };

export class Child {
  /** The start of what the child printed, without its replies. */
  printed = "";
  stderr = "";
  #partialReply: string | undefined;
  #answers: Answer<unknown>[] = [];
  #wake = () => {};
  readonly #process: Supervised;
  readonly #closed: Promise<void>;

  /** `env` adds to its environment, and `access` is what it gets if there is a sandbox. */
  constructor(command: readonly string[], env?: Record<string, string>, access?: Access) {
    const limits = { ...getLimits(), seconds: 0 };
    const { child, terminated } = this.#process = spawnConfined(command, access, limits, env);
    child.stdout.setEncoding("utf8").on("data", (text: string) => this.#receive(text));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderr += text.slice(0, KEPT_CHARACTERS - this.stderr.length);
    });
    this.#closed = terminated.then((termination) => {
      const limit = describeLimit(termination, limits);
      this.#answer({
        kind: termination.kind === "machine" ? "machine" : "exit",
        status: termination.status,
        stderr: limit ? `its process ${limit}` : this.stderr,
      });
    });
  }

  #answer(answer: Answer<unknown>): void {
    this.#answers.push(answer);
    this.#wake();
  }

  #receive(text: string): void {
    while (text) {
      const end = text.indexOf(this.#partialReply === undefined ? REPLY_MARK : "\n");
      const piece = end < 0 ? text : text.slice(0, end);
      text = text.slice(piece.length + 1);
      if (this.#partialReply === undefined) {
        this.printed += piece.slice(0, KEPT_CHARACTERS - this.printed.length);
        if (end >= 0) this.#partialReply = "";
      } else if (end < 0) {
        this.#partialReply += piece;
      } else {
        try {
          this.#answer({ kind: "reply", reply: JSON.parse(this.#partialReply + piece) });
        } catch {
          // The kernel happened to print the mark.
        }
        this.#partialReply = undefined;
      }
    }
  }

  send(line: string): void {
    this.#process.child.stdin.write(`${line}\n`);
  }

  /** Waits for the next answer. After a timeout the process no longer exists. */
  async next<Reply>(seconds: number): Promise<Answer<Reply>> {
    if (this.#answers.length === 0) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, seconds * 1000);
        this.#wake = () => (clearTimeout(timer), resolve());
      });
    }
    const [answer] = this.#answers;
    if (!answer) {
      await this.kill();
      return { kind: "timeout" };
    }
    if (answer.kind === "reply") this.#answers.shift();
    return answer as Answer<Reply>;
  }

  /** Returns once the process is gone, and with it whatever it was running on a GPU. */
  async kill(): Promise<void> {
    this.#process.kill();
    await this.#closed;
  }
}
