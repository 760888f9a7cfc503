# ruff: noqa: RUF001
"""Turkish phrases."""

from loopwarden.engine.speech.cues import Cue, Language

TURKISH = Language(
    name="turkish",
    ends_with_verb=True,
    phrases={
        Cue.UNCHANGED: """
            düzelmedi, düzelmemiş, çözülmedi, çözülmemiş, değişmedi, değişmemiş, işe yaramadı,
            aynı hata*/sorun*/problem*/sonuç, hala/yine aynı, değişiklik/fark yok, değişen bir şey yok,
            sorun/hata devam, fark etmedi,
        """,
        Cue.STILL: "hala, halen, yine de",
        Cue.AGAIN: "yine, gene, tekrar, sürekli",
        Cue.FAULT: """
            hata, hatası*, hatayı, hatalı, bozuk, bozuldu, çöküyor, çöktü, donuyor, takıl*, boş, beyaz ekran, yanlış,
            eksik, kaybol*, başarısız, çalışmıyor, çalışmadı, görünmüyor, gözükmüyor, göremiyorum, açılmıyor,
            yüklenmiyor, gelmiyor, olmuyor, çıkmıyor, kapanmıyor, vermiyor, yapmıyor, etmiyor, geçmiyor, kaymıyor,
            olmadı, olmamış,
        """,
        Cue.PROBLEM: "sorun, sorunu",
        Cue.NOT: "yok, değil",
        Cue.WORKS: "çalışıyor, çalıştı, düzeldi, çözüldü, ^oldu, şimdi oldu, işe yaradı, hata gitti",
        Cue.PRAISE: "harika, mükemmel, süper, çok iyi/güzel, eline sağlık",
        Cue.NO: "hayır, yok, yo",
        Cue.ANOTHER: "başka/yeni/farklı hata*/sorun*, başka/yeni/farklı bir hata/sorun",
        Cue.BESIDES: "^şimdi de, bu sefer/kez, ayrıca, bu arada",
        Cue.TASTE: "çirkin, beğenmedim, çok büyük/küçük/koyu/uzun, biraz",
        Cue.WISH: """
            eğer, olursa, verirse, çalışmazsa, olmazsa, varsa, ediyorsa, çalışmıyorsa, emin ol, istiyorum, lazım,
            gerek*, olmalı, olsun,
        """,
        Cue.BUT: "ama, fakat, ancak",
        Cue.GO_ON: "devam, devam et, bitir, ^düzelt",
        Cue.RETRY: "tekrar/yeniden dene/çalıştır, bir daha",
        Cue.FILLER: "evet, tamam, peki, olur, lütfen, teşekkürler, sağol, maalesef, ya, abi, ve",
        Cue.COMMON: """
            bu, şu, o, bir, ben, sen, için, ile, de, da, mi, ne, neden, nasıl, var, çok, daha, hiç, şey, şimdi, sonra,
            gibi, veriyor, alıyorum, denedim, sorun yok/değil, hata yönetimi*, ekle, kullan, oluştur, yaz, yap, sil,
            kaldır, değiştir, taşı, açıkla,
        """,
    },
)
