"""Groups any number of texts into calls that are within the limits."""

from collections.abc import Iterable, Iterator

from tilmach_common import limits

_BATCH_SIZE = 256


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """A text that is too long is a batch of its own."""
    batch: list[str] = []
    characters = 0
    for text in texts:
        characters += len(text)
        if batch and (len(batch) == _BATCH_SIZE or characters > limits.MAX_TEXT_CHARACTERS):
            yield batch
            batch, characters = [], len(text)
        batch.append(text)
    if batch:
        yield batch
