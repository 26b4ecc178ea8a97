"""Sentences of the toy Uyghur model, and what a translator makes of them."""

FIRST, SECOND, THIRD = "دوست ناننى كۆردى.", "ئوقۇغۇچى گۈلنى ئالدى.", "دوختۇر كىتابنى كۆردى."


def verdict(translator, text, context=""):
    [reply] = translator.translate_batch([text], contexts=[context])
    return reply.text, reply.approved


def stored(translator):
    return sorted((each.source, each.target) for each in translator.corrections())
