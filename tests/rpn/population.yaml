# A table of its own: a subset, renumbered, with an opcode of every shape added.
family: rpn
kernels: [population]
keep: [lit, vlit, var_y, add, sub, mul, div, sqrt, sin, atan, select, dot, vec, dup, swap, drop,
       over, rot, store, recall, checkpoint, rollback, verify, clear]
codes: {add: 0x0c, mul: 0x0a, sin: 0x7fff}
opcodes:
  - {name: lean, code: 0x400, stack: a b -- y, body: a - 2 * b, examples: [5 1 -> 3]}
  - {name: mix, code: 0x401, stack: a b c d -- y, body: a * b - c / d, examples: [2 3 8 2 -> 2]}
  - {name: both, code: 0x402, stack: a b -- s d, body: s = a + b; d = a - b, examples: [3 1 -> 4 2]}
  - {name: small, code: 0x403, stack: x -- y, body: x, fails: x > 2, examples: [1 -> 1, 3 -> fails]}
  - {name: seven, code: 0x404, stack: -- y, body: 7, examples: [-> 7]}
  - {name: tuck, code: 0x405, stack: a b -- b a b, examples: [1 2 -> 2 1 2]}
