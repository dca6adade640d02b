"""What every stage shares: array types, checks, messages, progress and threads."""
