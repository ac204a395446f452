"""Trains a 6-layer, 1024-wide Transformer encoder on 32 x 256 random vectors."""
import torch
from torch import nn

import training

args = training.options(__doc__, batch=32).parse_args()
training.set_up(args)

with torch.device(training.DEVICE):
    layer = nn.TransformerEncoderLayer(1024, nhead=16, dim_feedforward=4096, batch_first=True)
    model = nn.TransformerEncoder(layer, num_layers=6)
    inputs, targets = torch.randn(2, args.batch, 256, 1024)

training.train(args, model, inputs, lambda model: nn.functional.mse_loss(model(inputs), targets))
