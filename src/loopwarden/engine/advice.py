from loopwarden.engine.patterns import LINE

WORDING = {"line": (LINE.summary, LINE.next_check)}
