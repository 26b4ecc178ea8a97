"""Turns a user's correction of a text into checked corrections of its sentences."""

from collections.abc import Iterator

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.memory import Entry
from tilmach_common.text.languages import get_language
from tilmach_formats.xml_files import xml_text
from tilmach_gateway.memory.new_correction import new_correction
from tilmach_gateway.memory.sentence_pairs import lines_of, sentence_pairs
from tilmach_gateway.translate.checker import breaks_a_program, check_human_translation


def sentence_corrections(
    source: str, target: str, *, languages: tuple[str, str], context_name: str, original: str = ""
) -> list[Entry]:
    """`original` is the translation that the user edited.

    Of a text that was edited, only the sentences that changed are corrections.
    """
    for text in (source, target, original):
        limits.check_text(text)
    limits.check_context(context_name)
    if not (source.strip() and target.strip()):
        raise InvalidInputError("a correction needs a source text and its translation")
    if len(lines_of(source)) != len(lines_of(target)):
        raise InvalidInputError("a correction must have as many lines as its source text")
    pairs = list(_pairs(source, target, languages))
    if len(lines_of(original)) == len(lines_of(source)):
        unchanged = set(_pairs(source, original, languages))
        pairs = [pair for pair in pairs if pair not in unchanged] or pairs
    corrections = [
        checked(new_correction(*pair, languages=languages, context_name=context_name))
        for pair in pairs
    ]
    by_id = {correction.id: correction for correction in corrections}
    if any(by_id[each.id].target != each.target for each in corrections):
        raise InvalidInputError("a sentence that occurs twice must have one translation")
    return list(by_id.values())


def checked(correction: Entry) -> Entry:
    if not correction.key:
        raise InvalidInputError("a line of the source text has nothing but tags")
    if xml_text(correction.target) != correction.target:
        raise InvalidInputError("the correction has a control character, which files cannot hold")
    faults = check_human_translation(correction.source, correction.target, correction.context_name)
    if breaks_a_program(faults):
        raise InvalidInputError(
            f"the correction was not saved: {faults[0].value}. It needs words, and exactly the "
            "placeholders of its source."
        )
    return correction


def _pairs(source: str, target: str, languages: tuple[str, str]) -> Iterator[tuple[str, str]]:
    source_language, target_language = map(get_language, languages)
    for line, translation in zip(lines_of(source), lines_of(target), strict=True):
        yield from sentence_pairs(line, translation, source_language, target_language)
