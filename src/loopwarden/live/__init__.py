"""Answer the hooks of running agents, and keep the record of their runs.

A hook's payload goes one way:

    messenger   sends it to the resident process (`resident`), or else to a warden of its own (`fallback`, `rpc`)
    warden      has it decoded (`hook`), and opens its run in the journal (`answering`, `stores`, `journal`)
    responder   takes it in (`intake`), and asks the ladder (`verdicts`) and the gates
    gate_work   takes a baseline or runs the check, if one is due, once the journal is free again
"""
