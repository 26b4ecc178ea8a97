"""What a run translated, kept and skipped."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Document
from tilmach_formats.values import has_words


@dataclass
class Summary:
    """Counts of texts. Those that are kept need no translation, and those that are skipped do."""

    from_memory: int = 0
    by_machine: int = 0
    kept: Counter[str] = field(default_factory=Counter)  # by reason
    skipped: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(
        cls, document: Document, translations: Sequence[Translation], min_quality: float = 0
    ) -> "Summary":
        """For a document that has been written."""
        summary = cls(kept=+document.kept_texts, skipped=+document.skipped_texts)
        good = set(document.kept(translations, min_quality))
        for index, translation in enumerate(translations):
            if index not in good:
                summary.skipped["below the minimum quality"] += 1
            elif index in document.unwritten:
                summary.skipped["its markup did not survive"] += 1
            else:
                summary.count(document.segments[index], translation)
        return summary

    def count(self, source: str, translation: Translation) -> None:
        if translation.status.code:
            self.skipped["failed"] += 1
        elif not source.strip():
            return
        elif translation.approved or _is_all_from_memory(source, translation):
            self.from_memory += 1
        elif translation.text == source:
            self.kept["unchanged by translation"] += 1
        else:
            self.by_machine += 1

    def add(self, other: "Summary") -> None:
        self.from_memory += other.from_memory
        self.by_machine += other.by_machine
        self.kept += other.kept
        self.skipped += other.skipped

    def __str__(self) -> str:
        return (
            f"translated {self.from_memory + self.by_machine:,} "
            f"({self.from_memory:,} from memory, {self.by_machine:,} by machine), "
            f"kept {_by_reason(self.kept)}, skipped {_by_reason(self.skipped)}"
        )


def _is_all_from_memory(source: str, translation: Translation) -> bool:
    """Approved or not: an entry may have been made for another context, or filled in."""
    used = [match for match in translation.matches if match.percent == 100]
    starts, ends = [*(match.start for match in used), None], [0, *(match.end for match in used)]
    rest = "".join(source[end:start] for end, start in zip(ends, starts, strict=True))
    return bool(used) and not has_words(rest)


def _by_reason(counts: Counter[str]) -> str:
    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in counts.most_common())
    return f"{counts.total():,} ({reasons})" if counts else "0"
