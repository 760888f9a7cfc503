"""Portuguese phrases."""

from loopwarden.engine.speech.cues import Cue, Language

PORTUGUESE = Language(
    name="portuguese",
    phrases={
        Cue.UNCHANGED: """
            continua/está/tá/ficou/segue/tudo igual, continua/segue/continuo/continuam sem,
            continua/segue/tá/está na mesma, continua a mesma, continua o mesmo, continua do mesmo jeito,
            mesmo/mesmos erro*/problema*/bug/resultado/comportamento, mesma falha, ^mesma coisa, ^a mesma coisa$,
            acontece/deu/dá a mesma coisa, não foi/está/tá resolvido/corrigido, nada mudou, mudou nada,
            sem mudança*/sucesso/efeito, nenhuma mudança/diferença/alteração, nenhum efeito, não fez/vi/vejo diferença,
            erro/erros/problema/problemas/bug persist*/continua*/permanece*/voltou, ^persiste, ainda não$, ainda nada,
            nada ainda, piorou, também não funciona, não/n resolveu/adiantou/ajudou/corrigiu/mudou/resultou/melhorou,
            estaca zero, ficou/está/tá pior, não sumiu/parou/desapareceu, não surtiu efeito, zero efeito/diferença,
            exatamente igual, ^igual$, igualzinho$, consigo reproduzir$, reproduzi de novo, isso é corrigido,
            não era pra ter, mesma mensagem$, na mesma$,
        """,
        Cue.STILL: """
            ainda, continuam, continuo, continua, segue dando/com/quebrado/falhando, permanece, mesmo assim,
            mesmo depois/após, continua aparecendo/dando/mostrando/com, como antes$, igual antes$,
        """,
        Cue.AGAIN: "de novo, denovo, novamente, outra vez, voltou a",
        Cue.FAULT: """
            erro, erros, falha*, falhou, bug, bugs, bugad*, bugou, quebr*, trava*, travou, crash*, caiu, vazio, vazia,
            em branco, tela branca/preta, errad*, incorret*, falta, faltando, sumiu, sumiram, some, sumindo, desaparec*,
            cortad*, desalinhad*, sobrepo*, piscando, exceção, deu ruim/pau, não consigo, não dá, impossível, ^nada$,
            não deu certo, não deu$, não foi$, nada acontece/aconteceu/feito, não acontece nada,
            não está/estão/tá/fica/ficou, não rolou, loading/carregamento infinito,
        """,
        Cue.PROBLEM: "problema*, acontecendo, ocorrendo",
        Cue.NOT: "não, ñ, n, nada, nunca, nenhum*, nem, sem",
        Cue.BEHAVES: """
            funcionam, funcionar, vejo, ver, mostra*, aparec*, exib*, carreg*, abre*, abriu, abrindo, fecha*, inicia*,
            roda*, respond*, salva*, atualiz*, conect*, compil*, builda*, passa*, muda, chega*, encontr*, visível,
            rola, clic*, renderiz*, vai, pega, faz, retorn*, centralizad*, certo, corret*, vendo, vi, consegui*,
        """,
        Cue.WORKS: """
            funciona, funcionou, funcionando, deu certo, resolveu, resolvido, corrigido, agora sim/foi/vai,
            tudo certo/ok, erro sumiu, ficou bom/ótimo/certo, não dá/deu/tem/aparece mais erro/erros,
        """,
        Cue.PRAISE: "perfeito, ótimo, excelente, show, boa$, top, maravilha, muito bom, massa, bem melhor",
        Cue.NO: "não, ñ, nop, negativo, nem",
        Cue.ANOTHER: "outro/novo erro/problema/bug, erro/problema diferente/novo",
        Cue.BESIDES: "^agora, além disso, aliás, ^também, outra coisa",
        Cue.TASTE: """
            feio, feia, bonit*, não gostei/gosto/curti, prefiro, muito grande/pequen*/escur*/clar*/long*,
            grande/pequeno demais, um pouco,
        """,
        Cue.PERSONAL: "entendi, entendo, sei, testei, tentei, decidi, necessário",
        Cue.WISH: """
            se ainda/continuar/não/der/falhar/o/a/houver/tiver/for/funcionar/você, caso, garanta, garantir, certifique,
            verifique se/que, para/pra que, evitar, senão, quero, queria, gostaria, preciso, precisa, precisamos, deve,
            devem, deveria, tem/temos que, ainda não faça/precisa/quero,
            ainda preciso/precisa/precisamos/quero/queria/acho/vou/vamos, se eu ainda,
        """,
        Cue.REQUEST: """
            adicione, adiciona, use, usa, utilize, crie, cria, escreva, faça, coloque, coloca, implemente, renomeie,
            remova, remove, tire, mova, mude, altere, mantenha, trate, troque, explique, aplique, deixe, vamos,
            não use/mexa/altere/faça/mude,
        """,
        Cue.BUT: "mas, porém, entretanto, contudo, só que",
        Cue.GO_ON: """
            continue, continuar, continua de/daí/aí, continua por favor, prossiga, prossegue, prosseguir, siga,
            ^segue$, pode seguir/fazer/ir, vai em frente, manda ver/bala, corrija/corrige/arruma/resolve isso, termine,
            tenta/tente outra coisa, continua a implementação/tarefa, continua o trabalho/plano, ^continua$,
        """,
        Cue.RETRY: """
            tente/tenta/rode/roda/execute/teste/testa/verifique novamente/denovo,
            tente/tenta/rode/roda/execute/teste/testa de novo, mais uma vez,
        """,
        Cue.FILLER: """
            sim, ok, tá, beleza, blz, certo$, claro, pode, por favor, pf, pfv, obrigado, obrigada, valeu, cara, mano,
            pô, poxa, porra, droga, infelizmente, e, então, aí, bom,
        """,
        Cue.COMMON: """
            o, a, os, as, um, uma, de, do, da, dos, das, em, no, na, nos, nas, ao, com, por, para, pra, pelo, pela,
            que, se, me, eu, você, vc, ele, ela, meu, minha, seu, isso, isto, esse, essa, este, está, estão, estou, tô,
            são, foi, ser, tem, tenho, dando, deu, como, quando, onde, porque, pq, ou, já, muito, mais, tudo, aqui,
            antes, depois, mesmo, também, sem problema/problemas, não tem problema, não importa,
            tratamento de erro/erros, ainda mais/bem, se eu, issue, issues, o que ainda falta,
        """,
    },
)
