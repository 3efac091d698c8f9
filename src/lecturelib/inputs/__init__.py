"""The one input layer: a formula and a table, or X and y, in; a checked matrix out."""
