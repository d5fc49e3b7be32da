"""A cluster's address ranges, against each other and against its nodes."""
