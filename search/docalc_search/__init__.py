"""Best-first search for do-calculus proofs, and its guides. It imports only the kernel."""
