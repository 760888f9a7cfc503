"""Polish phrases."""

from loopwarden.engine.speech.cues import Cue, Language

POLISH = Language(
    name="polish",
    phrases={
        Cue.UNCHANGED: """
            nie pomog*, nie zadziała*, nie naprawi*, nic się nie zmieni*/dzieje, nic nie dało/zmieni*, bez zmian$,
            żadnej różnicy/zmiany, ten sam błąd/problem/efekt/wynik, nadal/dalej/wciąż/ciągle/znowu to samo, ^to samo$,
            błąd/problem pozosta*/wrócił/występuje, jest gorzej,
        """,
        Cue.STILL: "nadal, wciąż, ciągle, w dalszym ciągu, i tak nie, dalej jest/mam/się",
        Cue.AGAIN: "znowu, znów, ponownie, jeszcze, dalej",
        Cue.FAULT: """
            błąd, błęd*, zepsu*, wywala, wysypuje, crash*, zawiesza, pust*, biały ekran, źle, zły, nieprawidłow*,
            niepoprawn*, brakuje, brak, znik*, nie mogę, nie da się,
        """,
        Cue.PROBLEM: "problem, problemy",
        Cue.NOT: "nie, nic, żadn*, nigdy, bez",
        Cue.BEHAVES: """
            działają, widzę, widać, wyświetla*, pokazuje, pojawia*, ładuje, otwiera, zamyka, uruchamia, reaguje,
            odpowiada, zapisuje, przechodz*, przewija, ma,
        """,
        Cue.WORKS: "działa, zadziałało, pomogło, naprawione, udało się, teraz jest dobrze/ok",
        Cue.PRAISE: "super, świetnie, idealnie, ekstra, wreszcie$",
        Cue.NO: "nie, niestety nie$",
        Cue.ANOTHER: "inny/nowy/kolejny błąd/problem",
        Cue.BESIDES: "^teraz, przy okazji, poza tym",
        Cue.TASTE: "brzydk*, nie podoba, wolę, za duż*/mał*/ciemn*/jasn*/dług*, trochę",
        Cue.PERSONAL: "rozumiem, wiem, sprawdzałem, testowałem",
        Cue.WISH: "jeśli, jeżeli, gdyby, czy, żeby, aby, upewnij, chcę, chciał*, trzeba, potrzebuję, musi, powin*",
        Cue.REQUEST: "dodaj, użyj, stwórz, utwórz, napisz, zrób, zmień, usuń, przenieś, zostaw, wyjaśnij",
        Cue.BUT: "ale, jednak, chociaż",
        Cue.GO_ON: "kontynuuj, ^dalej$, działaj, rób/idź/leć dalej, napraw to, dokończ",
        Cue.RETRY: "spróbuj/uruchom/sprawdź ponownie, jeszcze raz, powtórz",
        Cue.FILLER: "tak, ok, dobrze, dobra, proszę, dzięki, dziękuję, niestety, kurwa, no, i, więc",
        Cue.COMMON: """
            to, ten, ta, te, tego, się, jest, są, był, było, mam, w, na, z, do, od, po, przy, dla, o, że, jak, co, gdy,
            kiedy, dlaczego, lub, już, tylko, też, mi, mnie, tu, nie ma problemu, obsług* błędów,
        """,
    },
)
