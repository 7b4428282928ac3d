# A kernel with constants to tune, a small check whose answer is known, and a large one to time.
family: kernel
source: transpose.cl
constants: {SIDE: 2048}
tune: {TILE: [16, 32], PAD: [1, 0]}
checks:
  - name: known
    use: verify
    global: [3, 2]
    args:
      in: [[1, 2, 3], [4, 5, 6]]
      out: {expect: [[1, 4], [2, 5], [3, 6]]}
      width: 3
      height: 2
  - name: large
    use: bench
    global: [SIDE, SIDE]
    args:
      in: {count: SIDE * SIDE, random: [-1, 1]}
      out: {count: SIDE * SIDE}
      width: SIDE
      height: SIDE
