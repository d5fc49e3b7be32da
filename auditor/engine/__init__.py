"""Discovery, loading, grouping, running rules and suppression."""
