"""An application's files in each locale, which make a corpus when two are joined by key."""

import contextlib
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.context import Context
from tilmach_formats.bilingual.catalogue import Catalogue
from tilmach_formats.bilingual.locales import ENGLISH, is_latin, is_locale, language_of, looks_like
from tilmach_formats.bilingual.readers import read_upload
from tilmach_formats.document import Upload
from tilmach_formats.pairs import Pair
from tilmach_formats.po import header_language, msgid_language, translations_by_msgid

LOCALE_SUFFIXES = (".po", ".json", ".arb", ".yaml", ".yml", ".xml", ".properties")

_ANDROID_FOLDER = re.compile(r"(values)-(?:b\+([\w+]+)|([a-z]{2,3})(?:-r([A-Z]{2}))?)(-.*)?")
_LOCALE_AT_END = re.compile(r"[-_.](?=([a-z]{2,3}(?:[-_@]\w+){0,2})$)")
_STAND_IN = re.compile(r"([{<])c\d+/?[}>]")

_UNDETERMINED = "und"

_Texts = dict[Hashable, Pair]  # by key; a pair's target is the text


@dataclass(eq=False)
class LocaleFile:
    """A PO catalogue or a resource file. It is read only when it is needed."""

    path: Path
    top: Path  # the highest folder whose name may be its locale
    languages: tuple[str, str]  # the source and target of the corpus
    encoding: str
    is_named: bool = False  # by the user, and not just found in a folder

    @property
    def is_catalogue(self) -> bool:
        return self.path.suffix.lower() == ".po"

    @cached_property
    def upload(self) -> Upload:
        return read_upload(self.path, *self.languages, self.encoding)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.upload)

    @cached_property
    def locale(self) -> str:
        """A resource file that names none is the default one, which is taken to be English."""
        in_path = self._place[0]
        if not self.is_catalogue:
            return in_path or ENGLISH
        if in_path and not self.is_named and language_of(in_path) not in self.languages:
            return in_path
        declared = header_language(self.catalogue)
        # Many headers keep their template's language, or say zh in a folder named zh_TW.
        is_vague = not declared or language_of(declared) == ENGLISH or declared[:2] == in_path[:2]
        return in_path if in_path and is_vague else declared

    @property
    def is_default(self) -> bool:
        return not self.is_catalogue and not self._place[0]

    def tell_locale_by_script(self) -> None:
        """For a default file, since a Chinese application's values/ may well be in Chinese."""
        with contextlib.suppress(InvalidInputError):  # reported if the file is joined
            texts = [pair.target for pair in self.texts(Counter()).values()]
            candidates = (*(tag for tag in self.languages if not is_latin(tag)), ENGLISH)
            self.locale = next((t for t in candidates if looks_like(t, texts)), _UNDETERMINED)

    @property
    def family(self) -> tuple[str, ...]:
        """Its path without the locale, which it shares with the same file in other locales."""
        return self._place[1]

    @cached_property
    def msgid_language(self) -> str:
        return msgid_language(self.catalogue, self.languages)

    def texts(self, left_out: Counter[str]) -> _Texts:
        language = language_of(self.locale)
        if self.is_catalogue:
            return dict(translations_by_msgid(self.catalogue, language, left_out))
        from tilmach_formats.registry import open_document  # slow to import

        document = open_document(self.upload._replace(source=language, target=language))
        keyed = zip(document.contexts, document.segments, strict=True)
        return {context.key: Pair(0, "", text, context) for context, text in keyed}

    @cached_property
    def _place(self) -> tuple[str, tuple[str, ...]]:
        path = self.path.absolute()
        parts = [*path.parent.parts, path.stem]
        suffix = path.suffix.lower().replace(".yaml", ".yml")
        highest = max(0, len(self.top.absolute().parts) - 1)
        for index in reversed(range(highest, len(parts))):
            is_file = index == len(parts) - 1
            if found := _split_locale(parts[index], self.languages, is_file=is_file):
                parts[index] = found[1]
                return found[0], (*filter(None, parts), suffix)
        return "", (*parts, suffix)


def _split_locale(name: str, wanted: Sequence[str], *, is_file: bool) -> tuple[str, str] | None:
    """The locale in a file's or folder's name, and the rest of the name."""
    languages = {*wanted, ENGLISH}
    if android := _ANDROID_FOLDER.fullmatch(name):
        locale = "-".join(filter(None, android.group(2, 3, 4))).replace("+", "-")
        return (locale, android[1] + (android[5] or "")) if is_locale(locale) else None
    # Many ordinary names of three letters are also codes, as sms and doi are.
    if is_locale(name) and (language_of(name) in languages or not name[2:3].isalpha()):
        return name, ""
    for end in _LOCALE_AT_END.finditer(name) if is_file else ():
        is_long = end[1][2:3] in ("-", "_", "@")
        if is_locale(end[1]) and (language_of(end[1]) in languages or is_long):
            return end[1], name[: end.start()]
    return None


def main_first(files: Sequence[LocaleFile]) -> list[LocaleFile]:
    """Orders the files of one language: en before en_GB, and a full ug-arab before a stub ug."""

    def order(file: LocaleFile) -> tuple[bool, int]:
        has_region = re.search(r"[-_](?!cn)[a-z]{2}\b", file.locale.lower())
        return bool(has_region), -file.path.stat().st_size

    return sorted(files, key=order)


def has_keys_for_msgids(english: LocaleFile) -> bool:
    """Whether an English catalogue gives the text of msgids such as home.title."""
    entries = english.catalogue.entries
    reworded = sum(entry.translations.get(0, "") not in ("", entry.msgid) for entry in entries)
    return reworded > len(entries) / 2


def joined_pairs(
    sources: Sequence[LocaleFile],
    targets: Sequence[LocaleFile],
    defaults: Sequence[LocaleFile],
    left_out: Counter[str],
) -> Iterator[Pair]:
    """A pair for each key that both languages have. The first file of a side that has it counts.

    `defaults` are the English files, whose text stands in for what nobody has translated.
    """
    first, second = _merged(sources, left_out), _merged(targets, left_out)
    english = _merged(defaults, Counter())
    left_out["in only one of the languages"] += len(first.keys() ^ second.keys())
    for key, own in second.items():
        if key not in first:
            continue
        source, target = first[key].target, own.target
        original = english[key].target if key in english else own.source
        if source == target or original in (source, target):
            left_out["not translated"] += 1
        elif _has_ambiguous_stand_ins(source):
            left_out["with markup that cannot be matched"] += 1
        else:
            key_text = own.context.key or own.source
            yield own._replace(source=source, context=Context(own.context.name, key_text))


def _merged(files: Sequence[LocaleFile], left_out: Counter[str]) -> _Texts:
    texts: _Texts = {}
    for file in files:
        texts |= {key: pair for key, pair in file.texts(left_out).items() if key not in texts}
    return texts


def _has_ambiguous_stand_ins(text: str) -> bool:
    """Each side numbers its links and placeholders in its own order, so two could be swapped."""
    signs = _STAND_IN.findall(text)
    return len(signs) > len(set(signs))
