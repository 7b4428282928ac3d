family: kernel
source: miscompiled.cl
checks:
  - kernel: divide
    global: 64
    args: {x: {count: 64, random: [-300, 300]}, y: {count: 256}, d: 130}
  - kernel: widen
    global: 64
    args: {x: {count: 64, random: [0, 4e9]}, y: {count: 192, random: [1, 2]}}
  - kernel: invert
    global: 64
    args: {x: {count: 64, random: [0, 4e9]}, y: {count: 256, random: [0, 1e18]}, a: 0x123456789abc}
  - kernel: order
    global: 1
    args: {bits: [0x40800000, 0x7f800001, 0x3f800000], y: {count: 4, expect: [4, -4, 1, 2]}}
  - kernel: differ
    global: 64
    args: {x: {count: 64, random: [0, 255]}, y: {count: 64}}
  - kernel: round_large
    global: 1
    args: {y: {count: 3, expect: [6.8056473384187693e38, 5.0706024009129176e30, 255]}}
