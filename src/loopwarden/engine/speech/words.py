"""Split text into words, and spell each in one way however it was typed."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache

from loopwarden.regexes import regex

# In the first two, spaces are absent or unreliable, so each character is taken for a word.
_KANA_AND_HAN = ("\u3040", "\u9fff")
_HANGUL = ("\uac00", "\ud7af")
_CYRILLIC = ("\u0400", "\u04ff")

_SYLLABLES = "-".join(_KANA_AND_HAN) + "-".join(_HANGUL)
_LETTER = rf"[^\W_{_SYLLABLES}]"
_ELIDED = r"(?<!\w)(?i:[cdjlmnst]|qu)(?=')"
_WORD = regex(rf"{_ELIDED}|{_LETTER}{{1,40}}(?:'{_LETTER}{{1,8}})?|[^\W_]")

_MARKS = regex("[\u0300-\u036f']")
_E_OF_UMLAUT = regex("(?<=[aou])e")  # as in "aendern" for "ändern"
_REPEATED_LETTER = regex(r"(\D)\1+")
_APOSTROPHE = regex(r"[’‘\u02bc\u00b4]|(?<=\w)`(?=[st]\b)")
_PLAIN_LETTERS = str.maketrans("\u0131łđ", "ild")
# The traditional characters that the tables need, so that one table serves both scripts of Chinese.
_SIMPLIFIED = str.maketrans(
    "還舊樣沒變問題錯誤報決復複現顯開啟動載發應對敗壞當機閃無會個這裡裏們麼嗎請幫謝繼續試遍運執別區結異況狀態監見點擊確認證寫換刪"
    "處邏輯訊誌歡覺醜顏調讓許須記為時後過經來說話給從與並於將嘗檢測驗轉圈斷連線傳輸頁畫亂碼丟滅漏響編譯構強棒讚歸頭進著愛夠寬緊鬆"
    "嚴損潰掛擋疊卻礙預隻實際幹麻煩東較體內兩種該辦減設計視儲觸剛纔唄囉喔聲單圖標籤項據數",
    "还旧样没变问题错误报决复复现显开启动载发应对败坏当机闪无会个这里里们么吗请帮谢继续试遍运执别区结异况状态监见点击确认证写换删"
    "处逻辑讯志欢觉丑颜调让许须记为时后过经来说话给从与并于将尝检测验转圈断连线传输页画乱码丢灭漏响编译构强棒赞归头进着爱够宽紧松"
    "严损溃挂挡叠却碍预只实际干麻烦东较体内两种该办减设计视储触刚才呗啰哦声单图标签项据数",
)


class Script(Enum):
    LATIN = auto()
    CYRILLIC = auto()
    SYLLABIC = auto()


def normalised(text: str) -> str:
    """The text with composed accents, letters and punctuation of ordinary width, and straight apostrophes."""
    return unicodedata.normalize("NFKC", _APOSTROPHE.sub("'", text))


def script_of(word: str) -> Script:
    """Any other script counts as Latin, and no table knows its words."""
    if word.isascii():
        return Script.LATIN
    if _starts_in(_KANA_AND_HAN, word) or _starts_in(_HANGUL, word):
        return Script.SYLLABIC
    return Script.CYRILLIC if _starts_in(_CYRILLIC, word) else Script.LATIN


def words_in(text: str) -> list[re.Match[str]]:
    return list(_WORD.finditer(text))


@lru_cache(maxsize=8192)
def folded(word: str) -> str:
    if script_of(word) is Script.SYLLABIC:
        return word.translate(_SIMPLIFIED)
    bare = _MARKS.sub("", unicodedata.normalize("NFD", word.casefold()))
    return _REPEATED_LETTER.sub(r"\1", _E_OF_UMLAUT.sub("", bare.translate(_PLAIN_LETTERS)))


def _starts_in(block: tuple[str, str], word: str) -> bool:
    first, last = block
    return first <= word[0] <= last
