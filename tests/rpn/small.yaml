# Quick to compile, and with some of everything that a bundle stores.
family: rpn
dialect: k3d
kernels: [drop_in, compiled]
keep: [add, mul, min, mod, dot, fractal_emit, swap, var_x]
codes: {add: 0x200}
opcodes:
  - {name: half, stack: x -- y, body: x / 2, fails: x > 100, examples: [3 -> 1.5, 101 -> fails]}
values: {sum: a + b}
programs: {mean: half(sum), rest: sum * a % b}
