// The interface in English and Chinese.

const TEXTS = {
  translate: ["Translate", "翻译"],
  explain: ["Explain", "解析"],
  predict: ["Predict", "预测"],
  evaluate: ["Evaluate", "评测"],
  otherInterface: ["中文", "English"],
  apiKey: ["API key", "API 密钥"],
  memoryName: ["Memory (optional)", "记忆库（可选）"],
  from: ["From", "源语言"],
  to: ["To", "目标语言"],
  auto: ["Detect the language", "自动检测"],
  sourceText: ["Text to translate", "要翻译的文本"],
  translation: ["Translation", "译文"],
  examples: ["Examples", "例句"],
  glossary: ["Glossary", "术语表"],
  glossaryHelp: ["A term on each line: the source, then = or a tab, then its translation.", "每行一个术语：原文、等号或制表符、译文。"],
  badTerm: ["A line of the glossary has no = or tab: line", "术语表中有一行缺少等号或制表符，行号："],
  translateFile: ["Translate files", "翻译文件"],
  working: ["Translating…", "正在翻译…"],
  fileDone: ["Saved to your downloads:", "已下载："],
  textsFromMemory: ["From the memory:", "来自记忆库："],
  textsByMachine: ["By machine:", "机器翻译："],
  textsKept: ["Kept:", "保留原样："],
  textsSkipped: ["Skipped:", "未能翻译："],
  "not text": ["not text", "非文本"],
  code: ["code", "代码"],
  "a formula": ["a formula", "公式"],
  "notes and metadata": ["notes and metadata", "注释和元数据"],
  "already translated": ["already translated", "已有译文"],
  "marked as not for translation": ["marked as not for translation", "标记为不翻译"],
  "unchanged by translation": ["unchanged by translation", "译文与原文相同"],
  "its markup did not survive": ["its markup did not survive", "译文丢失了标记"],
  correct: ["Correct this translation", "修改译文"],
  saveCorrection: ["Use it from now on, in this memory", "今后在此记忆库中使用此译文"],
  approved: ["Approved translation", "已审定的译文"],
  fromMemory: ["from the memory", "来自记忆库"],
  fromCorrection: ["a correction", "来自用户修改"],
  alternatives: ["Alternatives", "其他译法"],
  matches: ["From the memory", "记忆库匹配"],
  sureness: ["Dotted: under 60% of the vote. Wavy: under 35%, or unknown and copied. Bold: a term or protected text.", "点线：得票低于 60%。波浪线：低于 35%，或是照抄的生词。粗体：术语或受保护的文本。"],
  ofTheVote: ["of the vote", "得票率"],
  missing: ["Translated without", "以下服务未响应："],
  quality: ["Predicted quality, from 0 to 100:", "预测质量（0 至 100）："],
  WARNING_KIND_TRANSCRIBED_NAME: ["Transcribed name:", "音译名："],
  WARNING_KIND_UNKNOWN_WORD: ["Unknown word:", "生词："],
  WARNING_KIND_OMITTED_WORD: ["May be left out:", "可能漏译："],
  WARNING_KIND_LOST_NEGATION: ["The negation is lost:", "否定丢失："],
  WARNING_KIND_ADDED_NEGATION: ["A negation may be added:", "可能多出否定："],
  WARNING_KIND_NUMBER: ["Check the number:", "请核对数字："],
  WARNING_KIND_TERM_NOT_USED: ["The glossary's term is not used:", "未使用术语表的译法："],
  WARNING_KIND_MEMORY_MATCH: ["From the memory, but not made for exactly this:", "来自记忆库，但并非完全对应此句："],
  WARNING_KIND_STRUCTURE: ["Check the placeholders and brackets:", "请核对占位符和括号："],
  unreachable: ["The server did not answer.", "服务器没有响应。"],
  nothingToExplain: ["Type a text of up to 3,000 characters to see how it is translated.", "输入不超过 3000 个字符的文本，查看翻译过程。"],
  views: ["The source, as each system reads it", "各系统读到的原文"],
  voted: ["The vote. Point at a word, or use the arrow keys, to see its source", "投票结果（指向某个词或使用方向键，可查看对应的原文）"],
  systems: ["Each system alone", "各系统的译文"],
  network: ["The confusion network, with the winning path in blue", "混淆网络（蓝色为胜出的路径）"],
  noWord: ["no word", "空"],
  word: ["word", "词"],
  stem: ["stem", "词干"],
  morpheme: ["morpheme", "语素"],
  subword: ["subword", "子词"],
  seq2seq: ["attention", "注意力"],
  pretrained: ["pretrained", "预训练"],
  chat: ["chat", "对话模型"],
  typeToPredict: ["Type, and each language model predicts what comes next.", "输入文本，各语言模型会预测下一个词。"],
  noModels: ["No language model is loaded. Train one with --lm, or serve one with --lm-model.", "尚未加载语言模型。可用 --lm 训练，或用 --lm-model 加载。"],
  sentenceEnd: ["End of the sentence", "句子结束"],
  evaluateFile: ["A text to compare the language models on", "用于比较语言模型的文本"],
  perplexity: ["Perplexity (lower is better)", "困惑度（越低越好）"],
  crossEntropy: ["Cross-entropy, nats a token", "交叉熵（奈特/词元）"],
  seconds: ["Time, seconds", "用时（秒）"],
  memory: ["Memory of the weights, MB", "权重占用的内存（MB）"],
  unknown: ["Unknown tokens, %", "未登录词（%）"],
  comparable: ["Perplexities compare only between models with the same unit and vocabulary.", "只有单位和词表相同的模型，其困惑度才可比较。"],
};

export let interfaceLanguage =
  localStorage.getItem("interface") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

export function switchInterface() {
  interfaceLanguage = interfaceLanguage === "zh" ? "en" : "zh";
  localStorage.setItem("interface", interfaceLanguage);
}

export function text(name) {
  return TEXTS[name]?.[interfaceLanguage === "zh" ? 1 : 0] ?? name;
}

export function languageName(code) {
  return new Intl.DisplayNames([interfaceLanguage], { type: "language" }).of(code);
}
