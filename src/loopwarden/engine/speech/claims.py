"""What an agent's message leaves the person to answer.

Every message passes through here, and agents spell well, so plain substrings do in place of the person's tables.
"""

from typing import NamedTuple

from loopwarden.stems import has_any

_ENDS = 200  # characters: a claim opens or closes a message

_FIXED = (
    *("fixed", "the fix", " fixes", "resolved", "corrected", "should now", "should work", "now works", "root cause"),
    *("corrigé", "résolu", "devrait maintenant", "correg", "arregl", "solucion", "ahora debería"),
    *("corrigi", "resolvi", "agora deve", "behoben", "korrigiert", "sollte jetzt", "sollte nun"),
    *("risolto", "ora dovrebbe", "opgelost", "naprawi", "poprawi", "düzelt", "diperbaiki", "đã sửa"),
    *("исправ", "почини", "теперь долж", "виправ"),
    *("修复", "修復", "修正", "修好", "改好", "解决", "解決", "直しました", "수정", "고쳤", "해결"),
)
_TRY_IT = (
    *("try it", "try again", "try now", "a try", "does it work", "does that work", "did that", "is it working"),
    *("do you see", "can you see", "you try", "you test", "you check", "you confirm", "work now", "show now"),
    *("essaye", "testez", "ça marche", "pruéba", "prueba de", "puedes probar", "pode testar", "teste de novo"),
    *("funciona ahora", "funciona agora", "probier", "funktioniert es", "riprova", "probeer", "spróbuj", "deneyin"),
    *("попробуй", "проверь", "спробуй", "silakan coba", "thử lại"),
    *(
        "试试",
        "試試",
        "试看",
        "試看",
        "再试",
        "再試",
        "好了吗",
        "好了嗎",
        "試して",
        "お試し",
        "ご確認",
        "해 보",
        "해보",
    ),
)


class Claim(NamedTuple):
    is_fixed: bool  # it says that something is fixed, or asks whether it works now
    asks: bool  # it ends on any other question


def claim_in(message: str) -> Claim:
    opening, closing = message[:_ENDS].lower(), message[-_ENDS:].lower()
    ends = f"{opening}\n{closing}"
    asks_if_it_works = has_any(closing, _TRY_IT)
    says_fixed = has_any(ends, _FIXED)
    has_question = "?" in closing or "\N{FULLWIDTH QUESTION MARK}" in closing
    return Claim(says_fixed or asks_if_it_works, asks=has_question and not asks_if_it_works)
