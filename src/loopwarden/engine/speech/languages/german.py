"""German phrases."""

from loopwarden.engine.speech.cues import Cue, Language

GERMAN = Language(
    name="german",
    phrases={
        Cue.UNCHANGED: """
            gleiche/gleicher/gleichen/gleiches/selbe/selber/selben/selbes fehler*/problem*/ergebnis/verhalten/bug/bild,
            derselbe/dasselbe/dieselbe/denselben fehler*/problem/ergebnis/verhalten/meldung,
            noch/wieder/genau dasselbe$, noch/wieder/genau das gleiche/selbe$, noch gleich/so/da$,
            keine änderung/veränderung/besserung/verbesserung/wirkung, kein unterschied/effekt/erfolg,
            keinen unterschied/effekt, ändert/tut sich nichts/nix, hilft nicht/nichts, unverändert$,
            problem/fehler besteht/bleibt, besteht weiterhin/weiter, wieder da$, noch schlimmer, alles beim alten,
            ^wie vorher/zuvor$, auch nicht$, nichts/nix geändert/verändert/gebracht/geholfen, ändert/bringt nichts/nix,
            nicht geholfen/behoben/gelöst/gefixt/besser, immer noch dasselbe/gleich/so/da$,
            immer noch das gleiche/selbe, immernoch das gleiche/selbe, immernoch dasselbe/gleich, wars nicht$,
            war es nicht$, ohne erfolg/wirkung/effekt, ^dasselbe$, ^das gleiche/selbe$, ^genauso$,
            genauso wie vorher/zuvor, schlimmer geworden, schlimmer als vorher, nicht weg/verschwunden,
            nennst du gefixt/behoben, null effekt/wirkung/unterschied, lässt sich reproduzieren, identisch$,
            wieder am anfang,
        """,
        Cue.STILL: """
            immer noch, immernoch, noch immer, weiterhin, nach wie vor, trotzdem, imer noch, auch nach, selbst nach,
            wie gehabt,
        """,
        Cue.AGAIN: "wieder, erneut, noch, ständig, schon wieder",
        Cue.FAULT: """
            fehler, fehlermeldung*, fehlerhaft, fehlgeschlagen, fehl, bug, kaputt, defekt, absturz, stürzt, abgestürzt,
            crash*, hängt, friert, eingefroren, leer, leere*, weiße seite, weißer/schwarzer bildschirm, falsch*, fehlt,
            fehlen, verschwind*, verschwunden, verschoben, verrutscht, abgeschnitten, überlapp*, flacker*, ruckelt,
            springt, scheitert, bricht, unsichtbar, spinnt, hing, endlos, unmöglich, dauerschleife,
        """,
        Cue.PROBLEM: "problem, probleme, tritt",
        Cue.NOT: "nicht, nich, net, ned, nichts, nix, kein, keine, keinen, nie, ohne, nirgends, nirgendwo",
        Cue.BEHAVES: """
            funktionieren, geht, gehen, gehts, tut, sehe, sehen, sieht, sichtbar, angezeigt, zeigt, erschein*, lädt,
            laden, geladen, öffne*, schließ*, startet, reagier*, antwortet, klick*, speicher*, gespeichert,
            aktualisier*, verbind*, kompilier*, baut, scroll*, kommt, stimmt, richtig, korrekt, gefunden, lässt, kann,
            zentriert, passiert, seh,
        """,
        Cue.WORKS: """
            funktioniert, funzt, klappt, läuft, geklappt, geholfen, jetzt geht/gehts/passt/stimmt, geht jetzt/wieder,
            geht es jetzt, ist behoben/gelöst, problem gelöst, fehler ist weg, passt, sieht gut aus, alles gut/grün,
        """,
        Cue.PRAISE: """
            perfekt, super, prima, klasse, toll, top, wunderbar, sehr gut/schön, endlich$, viel besser, spitze,
        """,
        Cue.NO: "nein, nee, nö, ne, nope, leider nein/nicht$, negativ, fehlanzeige",
        Cue.ANOTHER: """
            anderer/anderes/andere/anderen/neuer/neues/neue/neuen/weiterer/weiteres fehler*/problem/bug,
            noch ein fehler/problem/bug,
        """,
        Cue.BESIDES: "^jetzt, ^nun, außerdem, übrigens, dafür",
        Cue.TASTE: """
            stil, hässlich, schöner, hübsch*, gefällt, lieber,
            zu groß/klein/dunkel/hell/breit/schmal/lang/kurz/bunt/viel, bisschen, etwas größer/kleiner/dunkler/heller,
        """,
        Cue.PERSONAL: "verstehe, verstanden, weiß, getestet, probiert, entschieden, sagen, nötig",
        Cue.WISH: """
            falls, ob, wenn es/das/er immer/noch/weiterhin/wieder/nicht/dann, wenn der/die test/tests/fehler/build,
            sofern, stell/stelle sicher, sicherstellen, damit, sonst, vermeiden, will, möchte, hätte, brauche,
            brauchen, soll, sollen, sollte, sollten, muss, müssen, darf, noch nicht committen/pushen/machen,
        """,
        Cue.REQUEST: """
            füge, füg, nutze, benutze, verwende, nimm, erstelle, schreib*, mach, mache, implementiere, benenne,
            entferne, lösche, verschiebe, ändere, behalte, ersetze, erkläre, lass, baue, bau,
        """,
        Cue.BUT: "aber, jedoch, allerdings, obwohl",
        Cue.GO_ON: """
            weiter, weitermachen, fortfahren, fahre/fahr fort, fortsetzen, leg los, behebe/beheb/repariere/fix das/es,
            versuch/versuche was/etwas anderes, mach weiter, mach das/es$,
        """,
        Cue.RETRY: "nochmal, nochmals, noch mal/einmal, erneut versuchen/ausführen, wiederhole*",
        Cue.FILLER: """
            ja, jo, jep, ok, gut, gerne, genau, bitte, danke, leider, hm, ach, mann, mist, verdammt, scheiße, also,
            und, dann, doch, mal, los, kannst du,
        """,
        Cue.COMMON: """
            der, die, das, den, dem, des, ein, eine, einen, einem, einer, ich, du, er, sie, es, wir, man, mir, mich,
            sich, mein, meine, ist, sind, war, wird, werden, wurde, hat, habe, hab, haben, in, im, an, am, auf, aus,
            bei, beim, mit, nach, von, vom, zu, zum, zur, für, über, oder, dass, wenn, weil, wie, was, wo, warum, da,
            hier, so, auch, nur, schon, sehr, mehr, gar, alles, immer, diese*, bekomme, jetzt, kein problem,
            macht nichts, was fehlt noch,
        """,
    },
)
