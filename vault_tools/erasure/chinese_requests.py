"""Splits the Chinese of a request into words, and leaves out those that are not its topic."""

import re

from vault_tools.text.words import HAN

# Jieba's tags for pronouns, prepositions, conjunctions, particles and interjections begin with these.
_GRAMMAR_TAGS = ("r", "p", "c", "u", "y", "e")
_REQUEST_WORDS = {
    # "Please", "help me", "also", "all"
    *("请", "请你", "麻烦", "帮", "帮我", "帮忙", "也", "都"),
    # "Forget", "delete"
    *("忘", "忘掉", "忘记", "忘了", "删", "删除", "删掉", "删去", "抹掉", "清除", "擦除", "掉"),
    # "About", "every"
    *("关于", "有关", "相关", "涉及", "所有", "全部", "一切", "任何"),
    # "Said", "told", "mentioned"
    *("说", "说过", "告诉", "提到", "提过"),
}
# "Content", "details" and their like. They are part of the topic only before another word: 信息 泄露.
_GENERAL_NOUNS = {"内容", "信息", "记忆", "记录", "事情", "东西", "资料", "事", "细节", "详情"}
# "Preference" says what kind of entry is meant, which the entry itself need not say.
_KINDS = {"偏好", "喜好"}
# Kana and Hangul: their Han characters are not Chinese.
_OTHER_LANGUAGES = "[\u3041-\u30ff\uac00-\ud7a3]"


def topic_words(text: str) -> list[str]:
    """Return the words of a text without spaces that can be a topic. Only Chinese is split."""
    if text.isascii() or re.search(_OTHER_LANGUAGES, text):
        return [text]
    words = []
    for run in filter(None, re.split(f"([{HAN}]+)", text)):
        if re.match(f"[{HAN}]", run):
            words += _split(run)
        else:
            words.append(run)
    return words


def without_kinds(words: list[str]) -> list[str]:
    """Return the words without those that name a kind of entry, unless there are no others."""
    return [word for word in words if word not in _KINDS] or words


def _split(run: str) -> list[str]:
    # Loading its dictionary takes a moment.
    import rjieba

    phrases: list[list[str]] = [[]]
    for word, tag in rjieba.tag(run):
        if word in _REQUEST_WORDS or tag.startswith(_GRAMMAR_TAGS):
            phrases.append([])
        else:
            # 号码 and 号 both mean "number", and the longer holds the shorter.
            phrases[-1].append(re.sub("号码$", "号", word))
    return [word for phrase in phrases for word in _words_of(phrase)]


def _words_of(phrase: list[str]) -> list[str]:
    """Return neighbouring words less their general ending. One character alone joins its neighbour."""
    while phrase and phrase[-1] in _GENERAL_NOUNS:
        phrase = phrase[:-1]
    words: list[str] = []
    for word in phrase:
        if words and (len(word) == 1 or len(words[-1]) == 1):
            words[-1] += word
        else:
            words.append(word)
    return words
