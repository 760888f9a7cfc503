"""Italian phrases."""

from loopwarden.engine.speech.cues import Cue, Language

ITALIAN = Language(
    name="italian",
    phrases={
        Cue.UNCHANGED: """
            stesso errore/problema/risultato/bug/comportamento, stessi errori/problemi, ^stessa cosa,
            ancora/sempre/tutto uguale, ancora niente/nulla/no, non è cambiato, non cambia niente/nulla,
            nessun cambiamento/effetto/miglioramento, nessuna differenza, non ha funzionato/risolto/aiutato,
            non è risolto/servito, errore/problema persiste/rimane/resta, niente da fare, ^come prima$, ^uguale$,
            è peggio,
        """,
        Cue.STILL: "ancora, continua a, tuttora, comunque non, lo stesso$",
        Cue.AGAIN: "di nuovo, nuovamente, sempre",
        Cue.FAULT: """
            errore, errori, bug, rotto, rotta, fallisc*, fallito, crash*, blocca*, vuoto, vuota,
            pagina/schermata bianca, sbagliat*, errat*, manca, mancano, sparit*, sparisce, scompar*, tagliat*,
            sovrappo*, non riesco, ^niente$, non succede niente/nulla,
        """,
        Cue.PROBLEM: "problema, problemi",
        Cue.NOT: "non, niente, nulla, nessun*, mai, senza",
        Cue.BEHAVES: """
            funzionano, va, vedo, vede, mostra*, appare, compare, caric*, apre, chiude, parte, avvia, risponde, salva,
            aggiorna, compila, passa*, scorre, visibile, clicc*,
        """,
        Cue.WORKS: "funziona, ha funzionato, risolto, ora/adesso va, tutto ok/bene, a posto",
        Cue.PRAISE: "perfetto, ottimo, fantastico, benissimo, grande$, finalmente$",
        Cue.NO: "no, macché, per niente",
        Cue.ANOTHER: "altro/nuovo errore/problema/bug, errore diverso",
        Cue.BESIDES: "^ora, ^adesso, inoltre, a proposito",
        Cue.TASTE: "brutt*, non mi piace, preferisco, troppo, un po",
        Cue.PERSONAL: "capisco, capito, so, provato, deciso",
        Cue.WISH: """
            se, nel caso, assicurati, in modo, affinché, altrimenti, evitare, voglio, vorrei, serve, bisogna, deve,
            devono, dovrebbe, aggiungi ancora,
        """,
        Cue.REQUEST: """
            aggiungi, usa, crea, scrivi, fai, metti, implementa, rinomina, rimuovi, elimina, sposta, cambia, mantieni,
            gestisci, spiega, lascia,
        """,
        Cue.BUT: "ma, però, tuttavia",
        Cue.GO_ON: "continua, prosegui, procedi, avanti, fallo, sistemalo, correggilo, vai$",
        Cue.RETRY: "riprova, rilancia, ancora una volta, prova ancora, prova di nuovo",
        Cue.FILLER: "sì, ok, va bene, certo, per favore, grazie, purtroppo, boh, allora, e, poi, dai, puoi",
        Cue.COMMON: """
            il, lo, la, i, gli, le, l, un, una, di, del, della, a, al, alla, da, in, nel, nella, con, su, sul, per,
            che, c, ci, mi, si, io, questo, questa, sono, ho, ha, come, quando, perché, o, già, più, molto, tutto, qui,
            anche, dopo, prima, nessun problema, gestione degli errori,
        """,
    },
)
