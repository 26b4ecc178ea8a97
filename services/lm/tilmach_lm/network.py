"""A neural language model: an embedding, a body, and an output layer tied to the embedding."""

import torch
from torch import Tensor, nn

from tilmach_common.neural.output_layer import cross_entropy, log_probabilities
from tilmach_common.neural.prefix_tree import PrefixTree
from tilmach_lm.body import Body, State, variational_dropout
from tilmach_lm.recurrent import RecurrentBody
from tilmach_lm.settings import Arch, Shape
from tilmach_lm.temporal_convolution import TcnBody

_OF_INPUTS, _OF_WHOLE_WORDS = 1.0, 0.25  # shares of the shape's dropout


class Network(nn.Module):
    """An embedding, a body and an output layer."""

    def __init__(self, shape: Shape, vocabulary_size: int) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Parameter(torch.randn(vocabulary_size, shape.embedding) * 0.02)
        self.input_norm = nn.LayerNorm(shape.embedding)
        self.body: Body = TcnBody(shape) if shape.arch == Arch.TCN else RecurrentBody(shape)
        self.output_norm = nn.LayerNorm(shape.embedding)
        self.bias = nn.Parameter(torch.zeros(vocabulary_size))

    def forward(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        """[time, batch] tokens give [time, batch, embedding], from which the next are predicted."""
        rate = self.shape.dropout
        inputs = self._embed(tokens)
        if self.training:
            words = nn.functional.dropout(torch.ones_like(self.bias), rate * _OF_WHOLE_WORDS)
            inputs = variational_dropout(inputs * words[tokens, None], rate * _OF_INPUTS, True)
        outputs, state = self.body(inputs, state)
        return variational_dropout(self.output_norm(outputs), rate, self.training), state

    def logits(self, hidden: Tensor) -> Tensor:
        return nn.functional.linear(hidden, self.embedding, self.bias)

    def loss(self, hidden: Tensor, targets: Tensor) -> Tensor:
        """The mean cross-entropy of [tokens, embedding] against [tokens], for training."""
        return cross_entropy(hidden, self.embedding, self.bias, targets)

    def log_probabilities(self, hidden: Tensor, targets: Tensor) -> Tensor:
        rows = torch.arange(len(hidden), device=hidden.device)
        return log_probabilities(hidden, self.embedding, self.bias, rows, targets)

    def score_tree(self, tree: PrefixTree) -> Tensor:
        """ln p of each of the tree's targets."""
        hidden = self.output_norm(self.body.over_tree(self._embed(tree.tokens), tree))
        return log_probabilities(hidden, self.embedding, self.bias, tree.contexts, tree.targets)

    def _embed(self, tokens: Tensor) -> Tensor:
        return self.input_norm(nn.functional.embedding(tokens, self.embedding))
