"""A user's own wording of a persona, as in "{name} is {age}, and works as a {job}."."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from silicon_audit.inputs.personas.persona import Text

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_AFTER_A_SENTENCE = re.compile(r"(?<=[.!?] )(?![^{}]*\})|(?<=\n)")


class Template:
    def __init__(self, text: str, column_of: Callable[[str], str]) -> None:
        self._columns = {name: column_of(name) for name in _PLACEHOLDER.findall(text)}
        self.columns = set(self._columns.values())
        self._sentences = [(sentence, _PLACEHOLDER.findall(sentence)) for sentence in _AFTER_A_SENTENCE.split(text)]

    def word(self, row: Mapping[str, Any]) -> Text:
        """A sentence that needs a missing value is left out, and its other values follow as plain fields."""
        values = {name: str(row[column]) for name, column in self._columns.items() if column in row}
        whole = [(sentence, names) for sentence, names in self._sentences if all(name in values for name in names)]
        text = _PLACEHOLDER.sub(lambda found: values[found[1]], "".join(sentence for sentence, _ in whole))
        if len(whole) == len(self._sentences):
            return Text(text, "")
        said = {name for _, names in whole for name in names}
        fields = " | ".join(f"{name}: {value}" for name, value in values.items() if name not in said)
        return Text("\n".join(filter(None, (text.strip(), fields))), "")
