"""Indonesian phrases."""

from loopwarden.engine.speech.cues import Cue, Language

INDONESIAN = Language(
    name="indonesian",
    phrases={
        Cue.UNCHANGED: """
            masih/tetap/tetep/msh sama, sama saja/aja$, error/masalah/hasil yang/yg sama,
            tidak/gak/ga/nggak/belum ada perubahan/bedanya/efek,
            tidak/gak/ga/nggak/belum berubah/membantu/ngaruh/berhasil, belum bisa/beres/teratasi/fix,
            masih begitu/gitu/belum,
        """,
        Cue.STILL: "masih, msh, tetap, tetep",
        Cue.AGAIN: "lagi, terus",
        Cue.FAULT: """
            eror, errornya, galat, gagal, rusak, salah, bermasalah, kosong, hilang, macet, ngehang, berantakan,
            layar putih,
        """,
        Cue.PROBLEM: "masalah",
        Cue.NOT: "tidak, tdk, gak, ga, gk, nggak, enggak, belum, blm, tak",
        Cue.BEHAVES: """
            bisa, jalan, berfungsi, bekerja, muncul, tampil, terlihat, kelihatan, terbuka, kebuka, tersimpan,
            merespon*, mau,
        """,
        Cue.WORKS: "sudah/udah/udh/sekarang bisa/jalan/berfungsi/muncul/benar/beres/oke/aman, berhasil, teratasi",
        Cue.PRAISE: "mantap, bagus, sempurna, keren, sip",
        Cue.NO: "tidak, nggak, enggak, gak, belum",
        Cue.ANOTHER: "error/masalah lain/baru",
        Cue.BESIDES: "^sekarang, malah, selain itu",
        Cue.TASTE: "jelek, kurang suka/bagus, terlalu, sedikit, agak",
        Cue.PERSONAL: "paham, mengerti, tahu, dicoba, dites",
        Cue.WISH: """
            kalau, kalo, jika, apabila, apakah, pastikan, supaya, agar, biar, ingin, pengen, perlu, harus, jangan,
            tetap pakai/gunakan,
        """,
        Cue.REQUEST: "tambah*, gunakan, pakai, buat*, bikin, tulis, hapus, ubah, ganti, pindah*, jelaskan",
        Cue.BUT: "tapi, tetapi, namun",
        Cue.GO_ON: "lanjut*, teruskan, perbaiki/kerjakan$",
        Cue.RETRY: "coba/jalankan/cek lagi, ulangi",
        Cue.FILLER: "ya, iya, oke, tolong, dong, deh, sih, nih, kok, makasih, terima kasih, dan, coba",
        Cue.COMMON: """
            saya, aku, kamu, ini, itu, yang, yg, di, ke, dari, untuk, dengan, pada, ada, nya, sudah, udah, saat,
            ketika, kenapa, apa, juga, saja, aja, atau, tidak/gak masalah/apa,
        """,
    },
)
