"""Hooks without a process of their own."""

import json
import time

from agent import Agent

from loopwarden.live.gate_work import GateWork
from loopwarden.live.request import Request


class Direct(Agent):
    """Hands its payloads to a warden in this process, which is much quicker. Each can go twice, as in a retry."""

    def __init__(self, user, warden, session="run-1", host="claude-code", times=1, channel=(), **env):
        super().__init__(user, session, host, **env)
        self.warden, self.host, self.times, self.channel = warden, host, times, channel

    def raw(self, data):
        request = Request("", time.time(), ["hook", self.host, *self.channel], self.cwd, self.user.env | self.env, data)
        self.answer = [self.warden.answer(request) for _ in range(self.times)][-1]
        return {} if isinstance(self.answer, GateWork) else json.loads(self.answer or "{}")
