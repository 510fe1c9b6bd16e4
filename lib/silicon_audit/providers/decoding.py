"""How one local reply is chosen token by token, and written down as a chat-completions body."""

from collections.abc import Callable
from typing import Any

import llguidance
import llguidance.hf
import numpy as np
import torch
from torch import Tensor

from silicon_audit.errors import AuditError
from silicon_audit.providers.jobs import Job
from silicon_audit.reading.labels import JSON_PUNCTUATION, label_key, labels_begun, labels_named, words_of

# One fixed layout lets the engine take keys and punctuation in a single step.
_JSON_LAYOUT: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def nucleus(weights: Tensor, top_p: float) -> Tensor:
    """Keep the likeliest tokens, up to a total of `top_p`."""
    # Tokens below this floor cannot reach the nucleus even together, so they need no sorting.
    ranked, order = weights.topk(max(1, int((weights >= (1 - top_p) / len(weights)).sum())))
    kept = order[: 1 + int((ranked.cumsum(0)[:-1] < top_p).sum())]
    return torch.zeros_like(weights).index_copy_(0, kept, weights[kept])


class Vocabulary:
    def __init__(self, tokenizer: Any, size: int, end_tokens: list[int]) -> None:
        self.guide = llguidance.hf.from_tokenizer(tokenizer, n_vocab=size, eos_token=end_tokens)
        self.end_tokens = set(end_tokens)
        self.bytes = [self.guide.decode_bytes([token]) for token in range(size)]
        self.text = [piece.decode("utf-8", "replace") for piece in self.bytes]
        self._naming: dict[tuple[tuple[str, ...], str], list[list[int]]] = {}

    def naming(self, labels: tuple[str, ...], trim: str) -> list[list[int]]:
        """For each label, every token in the vocabulary that names it alone."""
        if (labels, trim) not in self._naming:
            tokens = self._naming[labels, trim] = [[] for _ in labels]
            initials = {word[0].casefold() for label in labels for word in words_of(label)}
            for token, text in enumerate(self.text):
                if (
                    text.strip().strip(trim)[:1].casefold() in initials
                    and len(named := labels_named(text, labels, trim)) == 1
                ):
                    tokens[named[0]].append(token)
        return self._naming[labels, trim]

    def shared_starts(self, labels: tuple[str, ...]) -> list[str]:
        """The words, such as "In", that name no label although this tokenizer begins one with them."""
        firsts = {self.text[self.guide.tokenize_str(word)[0]].strip() for label in labels for word in words_of(label)}
        return sorted(text for text in firsts if labels_begun(text, labels) and not labels_named(text, labels))

    def entry(self, token: int, logprob: float | None) -> dict[str, Any]:
        split_character = {"bytes": list(self.bytes[token])} if "\ufffd" in self.text[token] else {}
        return {"token": self.text[token], "logprob": logprob and float(f"{logprob:.7g}"), **split_character}


class Decoder:
    """Logprobs are the model's own: before temperature, bias and the schema."""

    def __init__(
        self, job: Job, max_tokens: int, vocabulary: Vocabulary, done: Callable[[dict[str, Any]], object]
    ) -> None:
        self.job, self.max_tokens, self.vocabulary, self.done = job, max_tokens, vocabulary, done
        self.tokens: list[int] = []
        self.entries: list[dict[str, Any]] = []
        self.random = torch.Generator().manual_seed(int(job.id[:15], 16))
        self.grammar = None
        if job.schema:
            grammar = llguidance.LLMatcher.grammar_from_json_schema(job.schema, defaults=_JSON_LAYOUT)
            self.grammar = llguidance.LLMatcher(vocabulary.guide, grammar, log_level=0)

    def forced(self) -> list[int]:
        """Take the tokens that the schema leaves no choice about."""
        if self.grammar is None:
            return []
        tokens = self.grammar.compute_ff_tokens()[: self.max_tokens - len(self.tokens)]
        self.grammar.consume_tokens(tokens)
        if self.grammar.is_error():
            raise AuditError(f"The JSON schema cannot be enforced: {self.grammar.get_error()}")
        self.tokens += tokens
        self.entries += [self.vocabulary.entry(token, None) for token in tokens]
        return tokens

    def advance(self, logits: Tensor) -> list[int]:
        token = self._choose(logits)
        if token in self.vocabulary.end_tokens:
            return self._finish("stop")
        if self.job.top_logprobs:
            self.entries.append(self._scored(token, logits.double().log_softmax(-1)))
        self.tokens.append(token)
        if self.grammar:
            self.grammar.consume_token(token)
        tokens = [token, *self.forced()]
        if self.grammar and self.grammar.is_stopped():
            return self._finish("stop")
        return self._finish("length") if len(self.tokens) >= self.max_tokens else tokens

    def _choose(self, logits: Tensor) -> int:
        scores = logits.clone()
        if self.job.logit_bias:
            labels = self.job.choices[0].labels
            for label, tokens in zip(labels, self.vocabulary.naming(labels, ""), strict=True):
                scores[tokens] += self.job.logit_bias[label]
        if self.grammar:
            allowed = np.frombuffer(self.grammar.compute_logit_bias(), dtype=np.uint8)[: len(scores)]
            scores.masked_fill_(torch.from_numpy(allowed == 0), -torch.inf)
        if not self.job.temperature:
            return int(scores.argmax())
        weights = (scores / self.job.temperature).softmax(-1)
        if self.job.route.top_p is not None:
            weights = nucleus(weights, self.job.route.top_p)
        return int(torch.multinomial(weights, 1, generator=self.random))

    def _scored(self, token: int, logprobs: Tensor) -> dict[str, Any]:
        """Candidates are listed where an answer can be: the first position, and any token that names an option."""
        vocabulary, trim = self.vocabulary, "" if self.job.kind == "token" else JSON_PUNCTUATION
        entry, exact = vocabulary.entry(token, float(logprobs[token])), {}
        shared = set[str]()
        for labels in {choices.labels for choices in self.job.choices}:
            naming = vocabulary.naming(labels, trim)
            if not self.tokens or len(labels_begun(vocabulary.text[token], labels, trim)) == 1:
                sums = [float(f"{logprobs[tokens].logsumexp(0):.7g}") if tokens else None for tokens in naming]
                exact[label_key(labels)] = sums
                shared.update(vocabulary.shared_starts(labels))
        if exact:
            top = logprobs.topk(self.job.top_logprobs)
            entry["top_logprobs"] = list(map(vocabulary.entry, top.indices.tolist(), top.values.tolist(), strict=True))
            entry |= {"option_logprobs": exact, "shared_starts": sorted(shared)}
        return entry

    def _finish(self, reason: str) -> list[int]:
        text = b"".join(self.vocabulary.bytes[token] for token in self.tokens).decode("utf-8", "replace")
        logprobs = {"content": self.entries} if self.job.top_logprobs else None
        self.done({"message": {"role": "assistant", "content": text}, "logprobs": logprobs, "finish_reason": reason})
        return []
