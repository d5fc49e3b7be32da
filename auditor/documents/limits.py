"""Bounds on one file, far above real use. docs/inputs.md states them."""

MAX_FILE_BYTES = 128 * 2**20
MAX_DEPTH = 200
MAX_ALIAS_EXPANSION = 1_000_000  # values that aliases may add to one document
MAX_NUMBER_LENGTH = 400  # longer digit strings stay text; Python refuses to convert very long ones
