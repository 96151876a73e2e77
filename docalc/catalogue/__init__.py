"""Published examples, each with its source, and a check of them all."""
