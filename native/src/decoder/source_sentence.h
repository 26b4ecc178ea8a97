// One sentence to translate, with the constraints on its translation.
#pragma once

#include <utility>
#include <vector>

#include "common/types.h"
#include "evidence/evidence.h"

namespace tilmach {

// Bits that say what a target word is. The caller may define more, to ban words with.
enum WordFlag : std::uint8_t {
  kPunctuation = 1,
  kNegation = 2,
  kAtomClass = 4,  // stands for an atom, and so may only translate one
  kFirstFreeFlag = 8,
};

struct ForcedSpan {
  int start, end;
  std::vector<WordId> words;
  // An atom is one source word and one class word. The table's phrases may take it in, if they
  // write that class word once.
  bool is_atom = false;
  // Of a term: the table's phrases may take it in too, if they translate it as one of these.
  std::vector<std::vector<WordId>> stand_ins = {};

  bool joins_phrases() const { return is_atom || !stand_ins.empty(); }
};

// What the content features need to know of a source word.
struct SourceContent {
  float importance = 0;
  float fertility = 0;
  bool negates = false;
  std::uint8_t banned = 0;  // a phrase may not write a word with a flag that all its words ban
};

// A dictionary's translation of a span. Its features follow the table's scores.
struct Sense {
  int start, stem_end, end;  // the tokens from `stem_end` on are endings, which it may leave free
  std::vector<WordId> words;
  float share;  // among the senses of that span
  std::vector<float> features;
};

// Within the span from `start` to `end`, the words before `position` are translated first.
struct Barrier {
  int start, position, end;
};

struct SourceSentence {
  std::vector<WordId> words;
  std::vector<std::vector<WordId>> copies;  // for each word, what to write if it is unknown
  std::vector<ForcedSpan> forced_spans;
  std::vector<int> walls;  // positions that no reordering may cross
  // The positions of each zone's two marks. Each mark must be a forced span of its own.
  std::vector<std::pair<int, int>> zones;
  std::vector<int> ordered;            // positions that must be translated in this, rising, order
  std::vector<SourceContent> content;  // for each word, or empty
  // The start and end of spans that, once begun, must be finished.
  std::vector<std::pair<int, int>> blocks;
  std::vector<Barrier> barriers;
  Evidence evidence = {};
  std::vector<Sense> senses = {};  // by their start, and then the likeliest first
};

}  // namespace tilmach
