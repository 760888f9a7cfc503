"""Dutch phrases."""

from loopwarden.engine.speech.cues import Cue, Language

DUTCH = Language(
    name="dutch",
    phrases={
        Cue.UNCHANGED: """
            zelfde/dezelfde/hetzelfde fout*/probleem/resultaat/error, steeds hetzelfde,
            geen verschil/verandering/effect/verbetering, niets/niks veranderd, verandert/gebeurt niets/niks,
            niet geholpen/opgelost/gewerkt/verholpen, hielp/helpt/werkte niet, probleem/fout blijft,
        """,
        Cue.STILL: "nog steeds, nogsteeds, nog altijd",
        Cue.AGAIN: "weer, opnieuw, alweer, nog",
        Cue.FAULT: """
            fout, fouten, foutmelding*, kapot, stuk, crasht, faalt, mislukt, hangt, vast, leeg, lege, wit scherm,
            verkeerd*, ontbreekt, verdw*,
        """,
        Cue.PROBLEM: "probleem",
        Cue.NOT: "niet, niets, niks, geen, nooit, zonder",
        Cue.BEHAVES: """
            werken, doet, zie, zien, zichtbaar, toont, getoond, verschijnt, laadt, opent, sluit, start, reageert,
            klopt, lukt, scrol*,
        """,
        Cue.WORKS: "werkt, opgelost, gelukt, doet het nu/weer, ziet er goed uit",
        Cue.PRAISE: "perfect, top, mooi, geweldig, prima, eindelijk$",
        Cue.NO: "nee, neen, helaas niet$",
        Cue.ANOTHER: "andere/ander/nieuwe/nieuw fout*/probleem",
        Cue.BESIDES: "^nu, trouwens, daarnaast",
        Cue.TASTE: "lelijk, mooier, liever, te groot/klein/donker/licht/lang, beetje",
        Cue.PERSONAL: "begrijp, snap, weet, getest, geprobeerd",
        Cue.WISH: "als het/dat nog/niet/weer, indien, mocht, zorg, zodat, anders, wil, moet, moeten, zou",
        Cue.REQUEST: "voeg, gebruik, maak, schrijf, hernoem, verwijder, verplaats, verander, laat",
        Cue.BUT: "maar, echter, hoewel",
        Cue.GO_ON: "ga door/verder, doorgaan, verder, doe maar/het, los het op",
        Cue.RETRY: "probeer opnieuw, probeer het opnieuw, nog een keer, nogmaals",
        Cue.FILLER: "ja, oké, goed, graag, alsjeblieft, aub, bedankt, dank je, helaas, en, dan, dus, kun je",
        Cue.COMMON: """
            de, het, een, ik, je, we, hij, dit, dat, die, deze, er, is, zijn, was, wordt, heb, heeft, in, op, aan, van,
            voor, met, naar, bij, om, te, of, als, wat, waarom, hoe, ook, al, hier, mijn, krijg, geen probleem,
        """,
    },
)
