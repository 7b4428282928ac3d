family: kernel
source: activation.cl
constants: {GAIN: 2}
checks:
  - kernel: gelu
    global: [1024]
    local: [64]
    args:
      x: {count: 1000, random: [-8, 8]}
      y: {count: 1000}
      n: 1000
  - kernel: gelu
    global: [64]
    local: [64]
    args:
      x: {values: [-20, 0, 20]}
      y: {count: 3, expect: [-0.0, 0, 40]}
      n: 3
