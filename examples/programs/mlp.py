"""Trains an 8-layer, 2048-wide perceptron on 8192 random vectors."""
import torch
from torch import nn

import training

parser = training.options(__doc__, batch=8192)
parser.add_argument("--width", type=int, default=2048)
args = parser.parse_args()
training.set_up(args)

with torch.device(training.DEVICE):
    layers = [m for _ in range(8) for m in (nn.Linear(args.width, args.width), nn.ReLU())]
    model = nn.Sequential(*layers[:-1])
    inputs, targets = torch.randn(2, args.batch, args.width)

training.train(args, model, inputs, lambda model: nn.functional.mse_loss(model(inputs), targets))
