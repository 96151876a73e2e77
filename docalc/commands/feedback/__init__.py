"""What `verify` says of a piece of work: to a reader, and as JSON."""
