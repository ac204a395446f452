"""A PyTorch training loop."""
import copy

import torch

import common

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def options(description, batch):
    parser = common.options(description, steps=14)
    parser.add_argument("--batch", type=int, default=batch)
    parser.add_argument("--bf16", action="store_true", help="train in mixed precision")
    return parser


def set_up(args):
    torch.manual_seed(0)
    if args.tf32:
        torch.set_float32_matmul_precision("high")


def forward_error(model, inputs, forward, bf16=False):
    """The relative error of the model's output, against a copy of it in FP64."""
    training = model.training
    model.eval()
    with torch.autocast(DEVICE, torch.bfloat16, enabled=bf16):
        output = forward(model, inputs).detach()
    exact_inputs = inputs.double() if inputs.is_floating_point() else inputs
    exact = forward(copy.deepcopy(model).double(), exact_inputs).detach()
    model.train(training)
    return ((output.double() - exact).norm() / exact.norm()).item()


def train(args, model, inputs, loss_of, forward=lambda model, inputs: model(inputs)):
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)

    def step():
        optimizer.zero_grad()
        with torch.autocast(DEVICE, torch.bfloat16, enabled=args.bf16):
            loss = loss_of(model)
        loss.backward()
        optimizer.step()
        return loss.item()

    some = inputs[: max(1, len(inputs) // 4)]
    common.run(
        args,
        f"PyTorch {torch.__version__}",
        step,
        lambda: forward_error(model, some, forward, args.bf16),
    )
