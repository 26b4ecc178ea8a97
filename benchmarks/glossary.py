"""Puts inflected gold test words into test sentences, each with its stem as a glossary's term."""

import argparse
import random

import tilmach
from harness import model_options, read_part
from tilmach_common.model.manifest import Manifest
from tilmach_common.text.languages import get_language
from tilmach_gateway.glossary.matching import (
    VIEWS,
    AnalysedTerm,
    Glossary,
    analysed_words,
    find_terms,
)
from tilmach_segmenter.morphology_file import read_morphology
from tilmach_segmenter.segmenter import FOLDER, Segmenter

USES = 300
TRANSLATION = "甲乙丙丁"  # in no reference


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    model_options(parser)
    arguments = parser.parse_args()
    language = get_language(Manifest.load(arguments.model, FOLDER).source_language)
    segmenter, rng = Segmenter(arguments.model / FOLDER, language), random.Random(0)
    gold = read_morphology(arguments.data / "morphology" / language.tag / "test.tsv", language)
    inflected = rng.sample([(word, morphs[0]) for word, morphs in gold if morphs[1:]], USES)
    pairs = read_part(arguments.data, language.tag, "test").pairs
    found = survived = 0
    with tilmach.load(arguments.model) as translator:
        for (word, stem), pair in zip(inflected, rng.sample(pairs, USES), strict=True):
            term = AnalysedTerm(
                analysed_words(segmenter.segment_line(stem, VIEWS).views), [TRANSLATION]
            )
            glossary = [Glossary([term], language)]
            if not find_terms(segmenter.segment_line(word, VIEWS).views, glossary):
                continue
            words = pair.source.split()
            words.insert(rng.randrange(len(words)), word)
            text = " ".join(words)
            uses = len(find_terms(segmenter.segment_line(text, VIEWS).views, glossary))
            [reply] = translator.translate_batch(
                [text], glossary={stem: TRANSLATION}, include_systems=True
            )
            found += bool(uses)
            outputs = reply.text, *reply.systems.values()
            survived += bool(uses) and all(each.count(TRANSLATION) == uses for each in outputs)
    print(f"The stem was found in {found} of {USES} uses ({found / USES:.1%})")
    print(f"Its translation was in every system's output and the vote's in {survived} of those")


if __name__ == "__main__":
    main()
