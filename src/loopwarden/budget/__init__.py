"""Budgets: what a run has spent, against the limits that the person, the repository and the job have set."""
