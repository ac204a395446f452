/** The programs of examples/programs/ that are measured. */

export interface Program {
  title: string;
  /** Its file, then its arguments. */
  command: string[];
  /** False where it is only there to show that nothing is lost. */
  gains: boolean;
}

export const PROGRAMS: Record<string, Program> = {
  gpt2: { title: "PyTorch, GPT-2 small, training", command: ["gpt2.py"], gains: true },
  encoder: { title: "PyTorch, encoder, training", command: ["encoder.py"], gains: true },
  mlp: { title: "PyTorch, MLP, training", command: ["mlp.py"], gains: true },
  cupy: { title: "CuPy, 4096³", command: ["products.py"], gains: true },
  tiny: {
    title: "PyTorch, a tiny MLP, training",
    command: ["mlp.py", "--width", "64", "--batch", "32", "--steps", "800"],
    gains: false,
  },
  decode: { title: "PyTorch, GPT-2 small, token by token", command: ["decode.py"], gains: false },
  bf16: {
    title: "PyTorch, encoder, training in BF16",
    command: ["encoder.py", "--bf16", "--steps", "30"],
    gains: false,
  },
  tf32: {
    title: "PyTorch, encoder, training with TF32 allowed",
    command: ["encoder.py", "--tf32", "--steps", "30"],
    gains: false,
  },
};
