"""What the programs share: their options, and a log of their steps."""
import argparse
import contextlib
import sys
import time


def options(description, steps):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--tf32", action="store_true", help="allow TF32 in matrix products")
    parser.add_argument("--log", help="a file for the steps, in place of standard output")
    return parser


def run(args, software, step, error):
    """Calls step(), which waits for the GPU and returns a loss or None, between calls to a clock."""
    print(software, flush=True)
    with open(args.log, "w") if args.log else contextlib.nullcontext(sys.stdout) as log:
        lines = [f"error against FP64 {error():.3e}"]
        for number in range(1, args.steps + 1):
            start = time.perf_counter()
            loss = step()
            line = f"step {number} took {1000 * (time.perf_counter() - start):.4f} ms"
            lines.append(line if loss is None else f"{line}, loss {loss:.9g}")
        print("\n".join(lines), file=log)
