"""Causal models in which expressions have exact values.

Importing this package does not import numpy; `docalc.models.testing` does.
"""

from docalc.models.discrete import Model, Node
from docalc.models.evaluation import TooLarge, Where
from docalc.models.sampling import latent_names, random_model, states_for

__all__ = ["Model", "Node", "TooLarge", "Where", "latent_names", "random_model", "states_for"]
