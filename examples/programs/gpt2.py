"""Trains GPT-2 small, from random weights, on 8 x 1024 random tokens."""
import torch
from transformers import GPT2Config, GPT2LMHeadModel

import training

parser = training.options(__doc__, batch=8)
parser.add_argument("--length", type=int, default=1024)
args = parser.parse_args()
training.set_up(args)

with torch.device(training.DEVICE):
    model = GPT2LMHeadModel(GPT2Config(use_cache=False)).train()
    tokens = torch.randint(model.config.vocab_size, (args.batch, args.length))

training.train(
    args,
    model,
    tokens,
    loss_of=lambda model: model(tokens, labels=tokens).loss,
    forward=lambda model, tokens: model(tokens).logits,
)
