// The words of a sentence that the user keeps translating otherwise than the table does.
#pragma once

#include <vector>

#include "decoder/example_phrases.h"

namespace tilmach {

class UserChoices {
 public:
  explicit UserChoices(const Evidence& evidence) : evidence_(evidence) {}

  // `found` and the table's `node` are those of the one word at this position.
  void add(int position, const SpanPhrases& found, const PhraseTable& table,
           PhraseTable::Node node);

  bool empty() const { return choices_.empty(); }

  // Sums the firmness of the choices that a translation of the span goes against.
  // `content_words` has a bit for each of the span's words that is not just grammar.
  float overruled(Span span, const PhrasePair& pair, std::uint32_t content_words) const;

 private:
  struct Choice {
    int position;
    Words chosen, usual;
    float firmness;  // from 0 to 1
  };

  const Evidence& evidence_;
  std::vector<Choice> choices_;
};

}  // namespace tilmach
