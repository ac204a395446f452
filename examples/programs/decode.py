"""Generates text with GPT-2 small, from random weights, one token a step."""
import torch
from transformers import GPT2Config, GPT2LMHeadModel

import common
import training

args = common.options(__doc__, steps=200).parse_args()
training.set_up(args)

with torch.device(training.DEVICE):
    model = GPT2LMHeadModel(GPT2Config()).eval()
    tokens = torch.randint(model.config.vocab_size, (1, 16))
cache = None


@torch.no_grad()
def step():
    global tokens, cache
    output = model(tokens, past_key_values=cache, use_cache=True)
    tokens, cache = output.logits[:, -1:].argmax(-1), output.past_key_values
    tokens.item()


def error():
    return training.forward_error(model, tokens, lambda model, tokens: model(tokens).logits)


common.run(args, f"PyTorch {torch.__version__}", step, error)
