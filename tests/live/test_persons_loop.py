"""A person's loop through the hooks, where all that is known of earlier prompts comes from the journal."""

from agent import Agent, context


def test_weaker_rounds_survive_the_journal(user):
    user.configure("resident = false")
    (user.state / "no-resident").touch()
    agent = Agent(user)
    replies = []
    for text in ("Die Rechnungstabelle ist abgeschnitten.", "nö", "Die Rechnungstabelle lädt nicht.", "keine Änderung"):
        replies.append(context(agent.prompt(text)))
        agent.stop("Behoben.")
    assert ["You seem to be in a loop" in reply for reply in replies] == [False, False, False, True]
    assert "The person said 3 times" in replies[-1]
