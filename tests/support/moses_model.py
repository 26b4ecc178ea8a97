"""A Moses model small enough to score by hand."""

from pathlib import Path

KENLM = Path(__file__).parents[1] / "data/kenlm"

PHRASES = """\
a ||| x ||| 0.5 0.5 0.5 0.5 ||| 0-0 ||| 1 1 1 ||| |||
a ||| &quot; ||| 0.1 0.1 0.1 0.1 ||| 0-0
a b ||| z y ||| 0.01 0.01 0.01 0.01 ||| 0-1 1-0
b ||| y ||| 1 1 1 1 ||| 0-0
"""
REORDERING = """\
a ||| x ||| 0.2 0.6 0.2 0.2 0.2 0.6
b ||| y ||| 0.2 0.2 0.6 0.2 0.6 0.2
"""
# The trigram's suffix "x </s>" is not listed, as in a pruned model.
ARPA = """\
\\data\\
ngram 1=5
ngram 2=2
ngram 3=1

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-1\t</s>
-1\tx\t-0.25
-1\ty\t-0.5

\\2-grams:
-0.1\t<s> y
-0.1\ty x\t-0.3

\\3-grams:
-0.2\ty x </s>

\\end\\
"""
INI = """\
[input-factors]
0
[mapping]
0 T 0
[distortion-limit]
6
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TM num-features=4 path=phrases input-factor=0 output-factor=0
LexicalReordering num-features=6 type=wbe-msd-bidirectional-fe-allff path=reordering
Distortion
KENLM name=LM0 factor=0 path=arpa order=3
[weight]
LexicalReordering0= 0.3 0.3 0.3 0.3 0.3 0.3
Distortion0= 0.1
LM0= 0.5
WordPenalty0= -1
PhrasePenalty0= 0.2
TM= 0.2 0.2 0.2 0.2
UnknownWordPenalty0= 1
"""
OLD_INI = """\
######## edited by hand
[input-factors]
0

[mapping]
0 T 0

[ttable-file]
0 0 0 5 old-phrases   # five scores
[lmodel-file]
  0 0 3 arpa
[generation-file]
# none
[ttable-limit]
20
0
[distortion-file]
0-0 msd-bidirectional-fe 6 reordering
[weight-d]
0.1
#0.9
0.3
0.3
0.3
0.3
0.3
0.3
[weight-l]
0.5
[weight-t]
0.2
0.2
0.2
0.2
0.2
[weight-w]
-1
[distortion-limit]
6
"""


def write_model(folder):
    rows = (line.split(" ||| ") for line in PHRASES.splitlines())
    files = {
        "phrases": PHRASES,
        "old-phrases": "".join(f"{r[0]} ||| {r[1]} ||| {r[2]} 2.718 ||| ||| 1 1\n" for r in rows),
        "reordering": REORDERING,
        "arpa": ARPA,
        "moses.ini": INI,
        "old.ini": OLD_INI.replace("\n", "\r\n"),
    }
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return folder
