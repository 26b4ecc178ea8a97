"""A pretrained network that follows the user's corrections, without being trained on them."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

from tilmach_common.text.language import Language
from tilmach_pretrained.network import Network
from tilmach_pretrained.post_edits import PostEdits
from tilmach_pretrained.voter import Output, Query

_MOST_REMEMBERED = 20_000  # translations


class LearningNetwork:
    """Translates each correction's source too, to see what the user changed."""

    def __init__(self, network: Network, target: Language) -> None:
        self._network, self._target = network, target
        self.can_spell = network.can_spell
        self._best: OrderedDict[str, str] = OrderedDict()  # by a correction's source
        self._lock = threading.Lock()

    def generate(self, queries: Sequence[Query]) -> list[list[Output]]:
        sources = {each.source for query in queries for each in query.examples if each.is_learnt}
        best, lists = self._translations(sorted(sources)), []
        for query, outputs in zip(queries, self._network.generate(queries), strict=True):
            pairs = ((best[each.source], each.target) for each in query.examples if each.is_learnt)
            edits = PostEdits(pairs, self._target)
            lists.append([Output(edits.apply(text), score) for text, score in outputs])
        return lists

    def _translations(self, sources: Sequence[str]) -> dict[str, str]:
        with self._lock:
            known = {source: self._best[source] for source in sources if source in self._best}
        if new := [source for source in sources if source not in known]:
            for source, outputs in zip(new, self._network.translate(new), strict=True):
                known[source] = outputs[0].text if outputs else ""
        with self._lock:
            for source, text in known.items():
                self._best[source] = text
                self._best.move_to_end(source)
            while len(self._best) > _MOST_REMEMBERED:
                self._best.popitem(last=False)
        return known
