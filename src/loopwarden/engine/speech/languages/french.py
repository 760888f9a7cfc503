"""French phrases."""

from loopwarden.engine.speech.cues import Cue, Language

FRENCH = Language(
    name="french",
    phrases={
        Cue.UNCHANGED: """
            toujours/tjrs/tjs/toujour pas/rien/pareil/ko, toujours/tjrs/encore le/la même, toujours/encore là$,
            même/mêmes erreur*/problème*/souci*/bug/résultat/comportement/pb, ^même chose, cest/est pareil$, ^pareil$,
            ^idem$, est la même chose$, aucun changement/effet/progrès, aucune différence/amélioration,
            pas de changement/différence/amélioration, rien na changé, rien n a changé, rien ne change, rien changé,
            change rien, rien de changé/nouveau, pas changé, pas mieux, pas corrigé/résolu/réglé/réparé/fixé,
            rien corrigé/résolu/réglé/donné, erreur/problème/bug/souci/ça persiste*/demeure/revient/continue,
            erreur/problème/bug est revenu*, cest/est/encore pire, rebelote, pas non plus$, pas aidé, ^pareil qu avant,
            ^pareil quavant, même crash/plantage, c pire, pire quavant, pire qu avant, ^que dalle, pas disparu,
            case départ, aucun impact, ^identique$, exactement pareil, arrive à le reproduire, se reproduit,
            appelles ça corrigé, reste blanc*/vide/bloqué*/noir*,
        """,
        Cue.STILL: """
            toujours, tjrs, tjs, toujour, continue de/à, quand même, malgré, est/sont/reste encore, comme avant$,
            même après,
        """,
        Cue.AGAIN: "encore, à/de nouveau, sans arrêt",
        Cue.FAULT: """
            erreur*, bug, bugs, bugu*, beug*, cassé*, plante, plantent, planté, plantage, crash*, échou*, échec,
            bloqué*, bloque, figé*, fige, vide, page blanche, écran blanc/noir, faux, fausse, incorrect*, mauvais*,
            manque, manquant*, disparu*, disparaî*, décalé*, déborde*, chevauch*, coupé*, clignot*, rame, invisible,
            impossible, foire, déconne, ko, en boucle, arrive pas, peux pas/plus, veut pas, nulle part,
            à/de nouveau rouge,
        """,
        Cue.PROBLEM: "problème*, pb, souci, soucis",
        Cue.NOT: "pas, rien, aucun*, jamais, sans, ne/n marche/fonctionne plus, marche/fonctionne/affiche plus",
        Cue.BEHAVES: """
            marchent, fonctionnent, fonctionner, vois, voit, affich*, saffich*, apparaî*, napparaî*, charge*, ouvre*,
            souvre*, ferme*, démarre*, lance*, répond*, réagi*, cliqu*, visible, défil*, scroll*, connect*, enregistr*,
            compil*, passe, passent, bouge*, trouve, reçois, bon, correct, centré*, fonctionné,
        """,
        Cue.WORKS: """
            marche, fonctionne, a marché/fonctionné, cest/est bon/réglé/résolu/corrigé/réparé, problème résolu/réglé,
            ça passe, plus derreur*, plus d erreur*, erreur a disparu, tout est ok,
        """,
        Cue.PRAISE: "parfait, super, génial, nickel, top, excellent, impeccable, bravo, très bien, beaucoup mieux",
        Cue.NO: "non, nan, nope, pas du tout, pas vraiment, négatif",
        Cue.ANOTHER: "autre/nouvelle/nouveau/nouvel erreur/problème/bug/souci, erreur différente",
        Cue.BESIDES: "^maintenant, par contre, au fait, par ailleurs, ^aussi",
        Cue.TASTE: """
            moche, laid, joli*, beau, aime pas, naime pas, plaît pas, préfère,
            trop grand*/petit*/gros*/sombre/clair*/large/long*/chargé*, un peu,
        """,
        Cue.PERSONAL: "comprends, compris, sais, testé, essayé, décidé, nécessaire",
        Cue.WISH: """
            si, s il, sil, au cas, assure*, vérifie que/qu, pour que/qu, afin, sinon, éviter, veux, voudrais, aimerais,
            jaimerais, souhaite, faut, faudrait, doit, doivent, devrait, besoin, toujours utiliser/mettre/garder,
            pas encore besoin, ajoute*/rajoute* encore, comprends/sais toujours pas,
            utilise*/mets/garde*/fais toujours,
        """,
        Cue.REQUEST: """
            ajoute*, rajoute*, utilise*, crée*, écris, fais, faites, mets, implémente*, renomme*, supprime*, enlève*,
            déplace*, change, garde*, gère, remplace*, explique*, applique*, laisse*,
            ne touche/change/fais/mets/modifie,
        """,
        Cue.BUT: "mais, cependant, pourtant, sauf",
        Cue.GO_ON: """
            continue, continuez, continuer, poursuis, poursuivez, vas y, vasy, allez y, reprends, termine,
            corrige ça/le/la, fais le, essaie/essaye autre,
        """,
        Cue.RETRY: "réessa*, relance*, recommence*, encore une fois, essaie/essaye/teste/vérifie encore",
        Cue.FILLER: """
            oui, ouais, ok, daccord, d accord, stp, svp, s il te/vous plaît, merci, bah, ben, euh, bof, putain, merde,
            hélas, malheureusement, désolé, alors, et, donc, puis, peux tu, tu peux,
        """,
        Cue.COMMON: """
            le, la, les, l, un, une, des, du, de, d, ce, c, cest, ça, cela, cette, ces, je, j, jai, tu, il, elle, on,
            nous, vous, ils, me, m, moi, mon, ma, mes, se, s, t, ne, n, y, en, à, au, aux, dans, sur, pour, par, avec,
            que, qu, qui, quoi, quand, où, pourquoi, comment, est, sont, ai, as, été, être, fait, tout, tous, très,
            plus, même, après, avant, ici, là, voici, aussi, pas de problème/souci/soucis, pas grave,
            gestion des/d erreur*, même gestion, si je, si j,
        """,
    },
)
