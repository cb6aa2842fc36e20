"""Actions and tactics as Horn clauses, their plans, and what those are worth."""
