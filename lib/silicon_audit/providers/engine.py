"""Batched decoding for Hugging Face causal models, with every shared prefix computed once.

All the sequences of one persona live in one `Tree` of tokens with one key-value buffer. A step packs the tokens that
are still to be computed, from every tree, into a single unpadded row, and each token attends to its own ancestors.
Scoring five questions, generating for thirty personas and continuing a dialogue are all that one step.
"""

import math
import mmap
import sys
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AttentionInterface

from silicon_audit.errors import AuditError
from silicon_audit.providers.kernels import choose_kernels, is_emulated

STEP_TOKENS = 512  # matrix products are near their best rate here, and activations still fit the processor's cache
_QUERY_BLOCK = 64  # on a CPU, so that the attention scores stay in its cache
_PADDING = 32
_OWN_PAGES = 2**20  # bytes
_HEADROOM = 128  # tokens set aside for a reply; few replies come near their cap
_WARM_STEPS = 3  # a tree is not evicted this soon after use: its dialogue's next turn is probably on its way
_ATTENTION = "silicon_audit_tree"


class Tap(NamedTuple):
    """`visit(layer, stream)` sees the residual stream of one prompt token enter each layer, and may change it."""

    position: int
    visit: Callable[[int, Tensor], object]


@dataclass(eq=False)
class Sequence:
    """A prompt to continue. `advance` gets the next token's logits and returns the tokens to append, or none to end."""

    key: Hashable
    prompt: list[int]
    max_tokens: int
    advance: Callable[[Tensor], list[int]]
    tap: Tap | None = None
    path: list[int] = field(default_factory=list)


def _index(nodes: list[int]) -> slice | list[int]:
    """Ascending nodes as a slice where they have no gap, which copies far faster."""
    return slice(nodes[0], nodes[-1] + 1) if nodes and nodes[-1] - nodes[0] == len(nodes) - 1 else nodes


def _padded(nodes: int) -> int:
    """Lengths are rounded up so that a kernel, which is built for one shape, serves many steps."""
    return -(-nodes // _PADDING) * _PADDING


def _buffer(like: Tensor, *shape: int) -> Tensor:
    """Zeros. Large ones get pages of their own: in the C heap, the holes between them nearly double the memory."""
    size = math.prod(shape) * like.itemsize
    if not like.is_cpu or size < _OWN_PAGES:
        return like.new_zeros(shape)
    pages = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    if sys.platform == "linux":
        with suppress(OSError):  # a kernel without huge pages
            pages.madvise(mmap.MADV_HUGEPAGE)
    return torch.frombuffer(pages, dtype=like.dtype).view(shape)


class Tree:
    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.positions: list[int] = []
        self.children: dict[tuple[int, int], int] = {}
        # Nodes still to be computed: (first node, one past the last, the ancestors of the first).
        self.runs: deque[tuple[int, int, list[int]]] = deque()
        self.computed = 0
        self.sequences: list[Sequence] = []
        self.last_used = 0
        # By layer. Keys are [heads, width, nodes] and values [heads, nodes, width], as the two products read them.
        self.keys: dict[int, Tensor] = {}
        self.values: dict[int, Tensor] = {}

    def match(self, tokens: list[int]) -> list[int]:
        path: list[int] = []
        for token in tokens:
            node = self.children.get((path[-1] if path else -1, token))
            if node is None:
                break
            path.append(node)
        return path

    def computed_path(self, tokens: list[int]) -> list[int]:
        return [node for node in self.match(tokens) if node < self.computed]

    def extend(self, path: list[int], tokens: list[int], private: bool = False) -> None:
        """Append `tokens` below `path`, which grows with them. No other sequence can share a private branch."""
        self.runs.append((len(self.tokens), len(self.tokens) + len(tokens), path.copy()))
        for token in tokens:
            if not private:
                self.children.setdefault((path[-1] if path else -1, token), len(self.tokens))
            self.positions.append(len(path))
            path.append(len(self.tokens))
            self.tokens.append(token)

    def fork(self, tokens: list[int]) -> Tree:
        """A new tree that starts with as much of `tokens` as this one has computed."""
        path, tree = self.computed_path(tokens), Tree()
        if path:
            tree.extend([], tokens[: len(path)])
            tree.runs.clear()
            tree.computed = len(path)
            nodes = _index(path)
            tree.keys = {layer: keys[:, :, nodes].clone() for layer, keys in self.keys.items()}
            tree.values = {layer: values[:, nodes].clone() for layer, values in self.values.items()}
        return tree

    def prune(self) -> None:
        """Drop finished branches once they are a burden: every later token would have to read and mask them."""
        live = sorted({node for sequence in self.sequences for node in sequence.path})
        if len(self.tokens) - len(live) < max(STEP_TOKENS // 4, len(live) // 4):
            return
        moved = {-1: -1} | {old: new for new, old in enumerate(live)}
        kept = [node for node in live if node < self.computed]
        self.tokens, self.positions = [self.tokens[n] for n in live], [self.positions[n] for n in live]
        self.children = {(moved[parent], token): moved[n] for (parent, token), n in self.children.items() if n in moved}
        self.runs = deque(
            (moved[first], moved[last - 1] + 1, [moved[n] for n in above]) for first, last, above in self.runs
        )
        self.computed = len(kept)
        for sequence in self.sequences:
            sequence.path = [moved[node] for node in sequence.path]
        stay = sum(old == new for new, old in enumerate(kept))
        nodes = _index(kept[stay:])
        for layer in self.keys:
            self.keys[layer][:, :, stay : len(kept)] = self.keys[layer][:, :, nodes].clone()
            self.values[layer][:, stay : len(kept)] = self.values[layer][:, nodes].clone()

    @property
    def reserved(self) -> int:
        """The nodes that this tree has memory for, or will need it for before its live sequences are far along."""
        growth = sum(min(_HEADROOM, s.max_tokens + len(s.prompt) - len(s.path)) for s in self.sequences)
        return max(len(self.tokens) + growth, self.keys[0].shape[2] if self.keys else 0)

    def take(self, limit: int) -> Tensor:
        """Mark up to `limit` pending nodes as computed, and return which nodes each of them may attend to."""
        start, stop = self.computed, min(len(self.tokens), self.computed + limit)
        visible = torch.zeros(stop - start, _padded(stop), dtype=torch.bool)
        while self.runs and self.runs[0][0] < stop:
            first, last, ancestors = self.runs.popleft()
            if last > stop:
                self.runs.appendleft((stop, last, [*ancestors, *range(first, stop)]))
                last = stop
            rows = visible[first - start : last - start]
            rows[:, ancestors] = True
            rows[:, first:last] = torch.ones(last - first, last - first, dtype=torch.bool).tril()
        self.computed = stop
        return visible

    def remember(self, layer: int, keys: Tensor, values: Tensor) -> None:
        """Store the newest nodes' keys and values, each [heads, nodes, width]."""
        heads, new, width = keys.shape
        start = self.computed - new
        if layer not in self.keys or self.keys[layer].shape[2] < _padded(self.computed):
            # Later layers follow the first, and a tree that keeps growing is copied only now and then.
            spare = self.computed // 4 if layer in self.keys and start > STEP_TOKENS // 2 else 0
            size = self.keys[0].shape[2] if layer else _padded(self.reserved + spare)
            grown = _buffer(keys, heads, width, size), _buffer(values, heads, size, values.shape[2])
            if layer in self.keys:
                grown[0][:, :, :start], grown[1][:, :start] = (
                    self.keys[layer][:, :, :start],
                    self.values[layer][:, :start],
                )
            self.keys[layer], self.values[layer] = grown
        self.keys[layer][:, :, start : self.computed] = keys.mT
        self.values[layer][:, start : self.computed] = values


class _Segment:
    """One tree's share of a step."""

    def __init__(self, tree: Tree, offset: int, limit: int) -> None:
        self.tree, self.first = tree, tree.computed
        self._visible = tree.take(limit)
        self.rows = slice(offset, offset + len(self._visible))
        self._masks: dict[int | None, Tensor] = {}

    def mask(self, window: int | None, like: Tensor) -> Tensor:
        if window not in self._masks:
            visible = self._visible
            if window:
                positions = torch.tensor(self.tree.positions[: self.tree.computed])
                visible = visible.clone()
                visible[:, : len(positions)] &= positions[self.first :, None] - positions < window
            self._masks[window] = like.new_zeros(visible.shape).masked_fill_(~visible.to(like.device), -torch.inf)
        return self._masks[window]


def _attend(query: Tensor, segment: _Segment, layer: int, window: int | None, output: Tensor) -> None:
    """Attention for one tree's scaled queries, [heads, tokens, width], written to `output`, [tokens, heads, width].

    Two plain products measured two to three times as fast on a CPU as the fused kernel does under a mask.
    """
    keys, values, mask = segment.tree.keys[layer], segment.tree.values[layer], segment.mask(window, query)
    if is_emulated(query.dtype, query.device):
        used = mask.shape[1]
        query, keys, values = query.float(), keys[:, :, :used].float(), values[:, :used].float()
    heads, length, width = query.shape
    size = _QUERY_BLOCK if query.is_cpu else length
    for start in range(0, length, size):
        stop = min(start + size, length)
        end = _padded(segment.first + stop)  # no node sees a later one
        scores = torch.bmm(query[:, start:stop].reshape(len(keys), -1, width), keys[:, :, :end])
        scores.view(heads, -1, end).add_(mask[start:stop, :end])
        output[start:stop] = (
            torch.bmm(scores.softmax(-1), values[:, :end]).view(heads, stop - start, -1).transpose(0, 1)
        )


def _tree_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: object, *, segments: list[_Segment], **kwargs: Any
) -> tuple[Tensor, None]:
    if kwargs.get("s_aux") is not None or kwargs.get("softcap"):
        raise AuditError("This model's attention cannot run in process. Serve it with vLLM or llama.cpp instead.")
    query = query[0] * (kwargs.get("scaling") or query.shape[-1] ** -0.5)
    output = query.new_empty(1, query.shape[1], query.shape[0], value.shape[3])
    for segment in segments:
        rows = segment.rows
        segment.tree.remember(module.layer_idx, key[0, :, rows], value[0, :, rows])
        _attend(query[:, rows], segment, module.layer_idx, kwargs.get("sliding_window"), output[0, rows])
    return output, None


AttentionInterface.register(_ATTENTION, _tree_attention)


class _OnlyRows(torch.nn.Module):
    """The last feed-forward block, run only on the rows whose logits are wanted: nothing reads the others."""

    def __init__(self, block: torch.nn.Module) -> None:
        super().__init__()
        self.block, self.rows = block, torch.tensor([0])

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.zeros_like(inputs).index_copy_(1, self.rows, self.block(inputs[:, self.rows]))


class Engine:
    def __init__(self, model: Any, memory_bytes: float) -> None:
        config = model.config.get_text_config()
        layers = set(getattr(config, "layer_types", None) or ())
        recurrent = any(isinstance(module, torch.nn.Conv1d) for module in model.modules())  # Mamba and its hybrids
        if not model._supports_attention_backend or recurrent or layers - {"full_attention", "sliding_attention"}:
            raise AuditError(
                f"{config.model_type} models mix tokens outside standard attention, so they cannot run in process. "
                "Serve the model with vLLM or llama.cpp and set base_url."
            )
        model.set_attn_implementation(_ATTENTION)
        choose_kernels(model)
        self.layers = list(getattr(model.get_decoder(), "layers", []))
        self._taps: list[tuple[int, Tap]] = []  # in this step, by row
        for index, layer in enumerate(self.layers):
            layer.register_forward_pre_hook(partial(self._visit_taps, index))
        last: Any = self.layers[-1] if self.layers else None
        self._last_block = _OnlyRows(getattr(last, "mlp", torch.nn.Identity()))
        if hasattr(self._last_block.block, "down_proj"):  # a dense block, which treats each row on its own
            last.mlp = self._last_block
        heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
        width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        self.model = model
        self.capacity = int(memory_bytes / (2 * config.num_hidden_layers * heads * width * model.dtype.itemsize))
        self.waiting: list[Sequence] = []
        self.trees: OrderedDict[Hashable, Tree] = OrderedDict()
        self.steps = self.tokens_computed = 0

    def _visit_taps(self, layer: int, _module: object, inputs: tuple[Tensor, ...]) -> None:
        for row, tap in self._taps:
            tap.visit(layer, inputs[0][0, row])

    @property
    def busy(self) -> bool:
        return bool(self.waiting) or any(tree.sequences for tree in self.trees.values())

    def reset(self) -> None:
        self.waiting, self.trees = [], OrderedDict()

    @torch.inference_mode()
    def step(self) -> None:
        """Compute one batch of pending tokens, and advance every sequence whose logits are ready."""
        self.steps += 1
        self._admit_waiting()
        segments, used = [], 0
        # Trees that only need their next token go first, so that a long prompt does not stall them.
        for tree in sorted((t for t in self.trees.values() if t.runs), key=lambda t: len(t.tokens) - t.computed):
            if used < STEP_TOKENS:
                tree.prune()
                segments.append(_Segment(tree, used, STEP_TOKENS - used))
                used = segments[-1].rows.stop
        ready = [(s, q) for s in segments for q in s.tree.sequences if q.path[-1] < s.tree.computed]
        self._taps = [
            (s.rows.start + node - s.first, q.tap)
            for s in segments
            for q in s.tree.sequences
            if q.tap and s.first <= (node := q.path[q.tap.position]) < s.tree.computed
        ]

        def row(values: list[int]) -> Tensor:
            return torch.tensor(values, dtype=torch.long, device=self.model.device)

        wanted = self._last_block.rows = row([s.rows.start + q.path[-1] - s.first for s, q in ready] or [0])
        logits = self.model(
            input_ids=row([t for s in segments for t in s.tree.tokens[s.first : s.tree.computed]])[None],
            position_ids=row([p for s in segments for p in s.tree.positions[s.first : s.tree.computed]])[None],
            logits_to_keep=wanted,
            use_cache=False,
            segments=segments,
        ).logits[0]
        self.tokens_computed += used
        for (segment, sequence), scores in zip(ready, logits.float().cpu(), strict=False):
            segment.tree.last_used = self.steps
            if tokens := sequence.advance(scores):
                segment.tree.extend(sequence.path, tokens)
            else:
                segment.tree.sequences.remove(sequence)

    def _admit_waiting(self) -> None:
        """Sequences that continue a tree go first; new trees start only while the next step has room for them."""
        pending = sum(len(tree.tokens) - tree.computed for tree in self.trees.values())
        wanted, left = {s.key for s in self.waiting}, list[Sequence]()
        for sequence in sorted(self.waiting, key=lambda s: s.key not in self.trees):
            tree = self.trees.get(sequence.key)
            if (tree is None and (left or pending >= STEP_TOKENS)) or not self._make_room(sequence, tree, wanted):
                left.append(sequence)
            else:
                pending += self._admit(sequence, tree)
        self.waiting = left

    def _make_room(self, sequence: Sequence, its_tree: Tree | None, wanted: set[Hashable]) -> bool:
        """Drop idle trees, oldest first, until the sequence fits. One sequence alone always runs."""
        needed = (
            len(sequence.prompt)
            + min(_HEADROOM, sequence.max_tokens)
            - (len(its_tree.match(sequence.prompt)) if its_tree else 0)
        )
        excess = sum(tree.reserved for tree in self.trees.values()) + needed - self.capacity
        running = any(tree.sequences for tree in self.trees.values())
        for key, tree in sorted(self.trees.items(), key=lambda entry: entry[0] in wanted):
            warm = running and (key in wanted or self.steps - tree.last_used <= _WARM_STEPS)
            if excess > 0 and tree is not its_tree and not tree.sequences and not warm:
                excess -= self.trees.pop(key).reserved
        return excess <= 0 or not running

    def _admit(self, sequence: Sequence, tree: Tree | None) -> int:
        # The last token is always computed anew, for its logits, and so is everything from a tapped one on.
        shared = sequence.prompt[: sequence.tap.position if sequence.tap else -1]
        if tree is None:
            donor = max(self.trees.values(), key=lambda t: len(t.computed_path(shared)), default=Tree())
            tree = donor.fork(shared)
        self.trees[sequence.key] = tree
        self.trees.move_to_end(sequence.key)
        sequence.path = tree.match(shared)
        new = sequence.prompt[len(sequence.path) :]
        if sequence.tap and (open_to_all := shared[len(sequence.path) :]):
            tree.extend(sequence.path, open_to_all)
        tree.extend(sequence.path, sequence.prompt[len(sequence.path) :], private=sequence.tap is not None)
        tree.sequences.append(sequence)
        return len(new)
