"""Spanish phrases."""

from loopwarden.engine.speech.cues import Cue, Language

SPANISH = Language(
    name="spanish",
    phrases={
        Cue.UNCHANGED: """
            sigue/siguen/continúa/está/queda/todo/quedó igual$, sigue/todo igual, sigue/siguen/seguimos/sigo sin,
            sigue lo mismo, sigue/siguen ahí/pasando/ocurriendo/mal,
            mismo/mismos error*/problema*/fallo*/resultado/bug/comportamiento, misma falla/cosa/situación, ^lo mismo$,
            pasa/ocurre/sale/vez/nuevo lo mismo, ^igual$, igual que antes$, no sirvió/ayudó/resultó,
            no se arregló/solucionó/resolvió/corrigió, no se ha arreglado/solucionado/resuelto/corregido,
            no está arreglado/solucionado/resuelto/corregido, no lo arregl*/solucion*, no cambió/cambia nada,
            nada cambió/cambia, nada ha cambiado, sin cambios$, ningún cambio, ninguna diferencia,
            no hay/veo/hubo cambio/cambios/diferencia, error/problema/fallo/bug persiste/continúa/sigue/volvió,
            ^persiste, todavía/aún no$, todavía/aún nada, tampoco funciona/sirve/va, ^tampoco$, está/es peor,
            no ha servido/cambiado/ayudado, continúa el problema/error/fallo, el mismo mensaje$, quedó/va/anda/fue peor,
            empeoró, peor que antes, no se fue/quitó/va$, no desapareció, no surtió efecto, cero efecto/cambios,
            exactamente igual, se ve igual, falla igual, lo reproduje, se reproduce, en las mismas,
            sigue viéndose/saliendo igual,
        """,
        Cue.STILL: """
            todavía, aún, siguen, sigo, seguimos, continúa fallando/dando/apareciendo/saliendo/mostrando/sin, aun así,
            sigue, como antes$, incluso después/tras,
        """,
        Cue.AGAIN: "otra vez, de nuevo, nuevamente, vuelve/volvió a",
        Cue.FAULT: """
            error, errores, fallo, fallos, falla*, bug, roto, rota, rompi*, rompe, crashe*,
            se cae/cierra/cuelga/congela/traba/queda, colgado, trabado, atascado, bloquead*, vacío, vacía, en blanco,
            pantalla negra, mal, incorrect*, falta, faltan, desaparec*, cortad*, desalinead*, descuadrad*, solapa*,
            superpon*, parpade*, excepción, peta, truena, no puedo, no deja, no me deja, imposible, ^nada$,
        """,
        Cue.PROBLEM: "problema*",
        Cue.NOT: "no, nada, nunca, ningún, ninguna, ni, sin, tampoco",
        Cue.BEHAVES: """
            funcionan, funcionar, sirve, anda, va, jala, veo, ve, ven, muestra*, aparec*, sale, salen, carga*, abre*,
            cierra, arranca*, inicia*, responde*, hace, guarda*, actualiza*, conecta*, compila*, pasa, pasan, mueve,
            cambia, llega*, encuentra, visible, desplaza*, renderiza*, centrad*, viendo, mostrando, abriendo,
        """,
        Cue.WORKS: """
            funciona, funcionando, ya está$, ya quedó/va/anda/sirve/sale/aparece/carga, ahora sí, solucionado,
            arreglado, resuelto, se arregló/solucionó/resolvió, todo bien, ya no falla, ya no hay/da/sale error*,
            funcionó, funcionado,
        """,
        Cue.PRAISE: "perfecto, genial, excelente, estupendo, buenísimo, muy bien, listo, por fin, mucho mejor, bárbaro",
        Cue.NO: "no, nop, nope, qué va, para nada, negativo, nel",
        Cue.ANOTHER: "otro/nuevo error/problema/fallo/bug, error/problema diferente/distinto/nuevo",
        Cue.BESIDES: "^ahora, además, por cierto, ^también, por otro lado",
        Cue.TASTE: """
            feo, fea, bonit*, no me gusta/convence, prefiero, demasiado, muy grande/pequeñ*/oscur*/clar*/larg*,
            un poco, más grande/pequeñ*/oscur*/clar*,
        """,
        Cue.PERSONAL: "entiendo, entender, entendí, probado, probé, decidido, necesario",
        Cue.WISH: """
            si sigue/todavía/aún/no/falla/hay/el/la/se/vuelve/da/es/funciona, en caso, asegúrate, asegura*,
            verifica/comprueba que, para que, evitar, quiero, quisiera, gustaría, necesito, necesitamos, debe, deben,
            debería, hay/tiene/tienes que, sigo queriendo/necesitando/pensando, sigue siendo necesario,
            todavía/aún no hagas/lo, hace falta, todavía/aún quiero/necesito/creo, sigo sin entender/saber,
            todavía/aún tenemos/hay/tengo que, sigo prefiriendo,
        """,
        Cue.REQUEST: """
            añade, agrega, usa, utiliza, crea, escribe, haz, pon, implementa, renombra, elimina, borra, quita, mantén,
            maneja, reemplaza, explica, aplica, deja, no uses/toques/cambies/hagas/pongas,
        """,
        Cue.BUT: "pero, sin embargo, aunque",
        Cue.GO_ON: """
            continúa, continuar, continúe, ^sigue$, sigue con/adelante/así/intentando, sigue por favor, prosigue,
            adelante, dale, procede, hazlo, arréglalo, corrígelo, soluciónalo, termina, prueba/intenta otra cosa,
        """,
        Cue.RETRY: """
            reintenta*, inténtalo/intenta/prueba/pruébalo/ejecuta/ejecútalo de nuevo,
            inténtalo/intenta/prueba/pruébalo/ejecuta/ejecútalo otra vez, vuelve a intentar*/probar*/ejecutar*,
            una vez más,
        """,
        Cue.FILLER: """
            sí, vale, ok, bueno, claro, de acuerdo, por favor, porfa, gracias, pues, oye, joder, mierda, uf,
            lamentablemente, y, entonces, puedes,
        """,
        Cue.COMMON: """
            el, la, los, las, lo, un, una, unos, de, del, al, a, en, con, por, para, que, se, me, te, le, mi, tu, su,
            yo, es, son, está, están, estoy, este, esto, eso, ese, esa, hay, ha, he, fue, ser, tengo, tiene, da, dando,
            como, cuando, donde, porque, o, ya, muy, más, todo, algo, aquí, ahí, antes, después, mismo, igual, también,
            no hay problema, sin problema/problemas, no importa, manejo de errores, aún más/mejor,
            sigue el mismo estilo/patrón/formato, sigue las instrucciones/reglas/convenciones,
            sigue el plan/patrón/ejemplo, sigue los pasos, no sé$, qué falta, qué más falta,
        """,
    },
)
