# Stands for the preset, whose whole table takes minutes to compile for every target.
family: rpn
keep: [add, mul, div, min, sqrt, sin, exp, mod, select, swap, store, recall, cross]
programs: {y: sin(a) / exp(b)}
