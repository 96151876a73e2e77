"""The trusted kernel: graphs, expressions, d-separation, the rules and the checker.

It uses the standard library alone. Whatever found a proof, only `checker` can accept it.
"""
