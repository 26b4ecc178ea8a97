"""Decides which of an application's locale files make a corpus together, or alone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from tilmach_common.errors import InvalidInputError
from tilmach_formats.bilingual.locale_files import (
    LocaleFile,
    has_keys_for_msgids,
    joined_pairs,
    main_first,
)
from tilmach_formats.bilingual.locales import ENGLISH, OTHER_LANGUAGES, language_of, tags_for
from tilmach_formats.pairs import Pair
from tilmach_formats.po import catalogue_pairs

_NO_COUNTERPART = "with no counterpart in the other language"


class Reading(NamedTuple):
    """The files of one corpus, and the function that gives its pairs."""

    files: Sequence[LocaleFile]
    pairs: Callable[[Counter[str]], Iterator[Pair]]  # takes the counter of what it leaves out


def plan_readings(
    files: Sequence[LocaleFile], source: str, target: str, passed_over: Counter[str]
) -> Iterator[Reading]:
    """Files that are of no use are counted, unless the user named them: that is an error."""
    locales = {file.locale for file in files}
    sides = tags_for(source, locales) | {source}, tags_for(target, locales) | {target}
    families = {f.family for f in files if not f.is_default and f.locale in sides[0] | sides[1]}
    for file in files:
        if file.is_default and (file.is_named or file.family in families):
            file.tell_locale_by_script()
    waiting = list(files)
    # Files whose names have nothing in common still belong together if there is no other choice.
    for group_of in (_family, _neighbourhood):
        groups: defaultdict[Hashable, list[LocaleFile]] = defaultdict(list)
        for file in waiting:
            groups[group_of(file)].append(file)
        waiting = []
        for group in groups.values():
            sources, targets = ([f for f in group if f.locale in tags] for tags in sides)
            if sources and targets and (group_of is _family or len(sources + targets) == 2):
                yield from _readings(group, main_first(sources), main_first(targets))
                waiting += (file for file in group if file not in sources + targets)
            else:
                waiting += group
    for file in waiting:
        is_wanted = not file.locale or any(file.locale in tags for tags in sides)
        if file.is_catalogue and (file.is_named or (is_wanted and _stands_alone(file))):
            yield _alone(file)
        elif file.is_named:
            raise InvalidInputError(
                f"{file.path}: a resource file holds one language. Give the same file in {source} "
                f"and in {target}, each with its locale in its name or its folder's."
            )
        else:
            passed_over[_NO_COUNTERPART if is_wanted else OTHER_LANGUAGES] += 1


def _family(file: LocaleFile) -> Hashable:
    return file.family


def _neighbourhood(file: LocaleFile) -> Hashable:
    """Only for files that the user named, and catalogues: any JSON file passes for English."""
    if file.is_named:
        return file.family[-1]
    return file.path.parent if file.is_catalogue else file


def _readings(
    group: list[LocaleFile], sources: list[LocaleFile], targets: list[LocaleFile]
) -> list[Reading]:
    both = [*sources, *targets]
    english = main_first([file for file in group if language_of(file.locale) == ENGLISH])
    is_keyed = bool(english) and english[0].is_catalogue and has_keys_for_msgids(english[0])
    if not is_keyed and both[0].is_catalogue and any(map(_stands_alone, both)):
        return [_alone(file) for file in both if _stands_alone(file)]
    defaults = [] if ENGLISH in both[0].languages else english
    return [Reading(both, partial(joined_pairs, sources, targets, defaults))]


def _stands_alone(file: LocaleFile) -> bool:
    """Whether a catalogue's msgids are in one language of the pair, and it is in the other."""
    language = language_of(file.locale) or file.languages[1]
    return {language, file.msgid_language} == set(file.languages)


def _alone(file: LocaleFile) -> Reading:
    # A name such as en-tr.po looks like a locale, but is none.
    is_sure = not file.is_named or _stands_alone(file)
    locale = file.locale if is_sure else ""
    return Reading([file], partial(catalogue_pairs, file.catalogue, locale, file.upload))
