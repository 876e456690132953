"""Formulas as Excel spells them. They are read here and never run as code.

`tokens` and `syntax` put the text in the order of calculation. `compiler` gives it its meaning as
`terms`, a few simple operations that `evaluation` and each exported program carry out.
"""
