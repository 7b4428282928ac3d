family: kernel
source: features.cl
constants: {OFFSET: 30_000, REAL: double, FLAG: true, ROWS: 2}
checks:
  - kernel: version
    global: 1
    args:
      out: {expect: [120, 120, 13, 30009]}
  - kernel: unfused
    global: 1
    args:
      x: {values: [0x1.001p0, 0x1.002p0], expect: [0, 0x1p-24]}
  - kernel: values
    global: 1
    args:
      a: -3
      p: {position: [1, 2, 3.5], tag: -7, weight: 1/2, counts: [4, 5, -6], range: 7}
      b: 65535
      v: [2, 0, -8]
      c: 18446744073709551615
      d: 200
      out: {expect: [-3, -7, 4, -6, 7, 65535, -16, 9223372036854775807, 200]}
  - kernel: vectors
    global: 1
    args:
      {a: [-1, 0, -2], b: [0, 0, 0, 253], c: [0, -4, 0, 0, 0, 0, 0, 5], d: 206, e: [0, -7000],
       f: [8, 0, 60009], g: [-10, 0, 0, 0, 0, 0, 0, 11], h: [12, 0, -13], i: [14, 15],
       out: {expect: [-1, -2, 253, -4, 5, 206, 206, -7000, 8, 60009, -10, 11, 12, -13, 14, 15]}}
  - kernel: structs
    global: ROWS
    args:
      all:
        values: [[9, [1, 2, 3], 0.1, [0, 0, 0], 0], [-9, [4, 5, 6], .nan, [1, 1, 1], 7]]
        expect: [[9, [2, 3, 4], 0.1, [9, 0, 0], 0], [-9, [4, 5, -.inf], .nan, [1, -9, 1], 7]]
      moved: {expect: [[4, 6, 8], [8, 10, -.inf]]}
      steps: [[1, 1, 1, 1], [0, 0, -.inf, 0]]
  - kernel: structs
    global: [300]
    args:
      all: {count: 300, random: [-100, 100]}
      moved: {count: 300}
      steps: {count: 2, random: [-1, 1]}
  - kernel: reverse
    global: [3]
    local: [3]
    args:
      rows:
        values: [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]
        expect: [[11, 10, 11, 12], [6, 106, 7, 8], [1, 202, 3, 4]]
      marks: {count: 3}
      tile: {count: 3}
  - kernel: reverse
    name: reverse in groups
    global: [ROWS * (100 + 100)]
    local: [200]
    args:
      rows: {count: ROWS * 200, random: [0, 1]}
      marks: {count: 200}
      tile: {count: 200}
  - kernel: histogram
    global: 4
    args:
      data: [3, 255, 7, 1]
      bins: {count: 4, values: 10, expect: [10, 11, 10, 13]}
      halves: {values: [65504, -0.1, 0x1p-23, .inf], expect: [32752, -0.05, 0x1p-24, .inf]}
  - kernel: functions
    global: [32, 8]
    local: [16, 4]
    seed: 5
    args:
      x: {count: 256, random: [0.001, 50]}
      y: {count: 256, random: [0.001, 50]}
