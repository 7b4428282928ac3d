family: kernel
source: miscompiled-2.cl
checks:
  - kernel: order
    global: 1
    args: {bits: [0x40800000, 0x7f800001, 0x3f800000], y: {count: 4, expect: [4, -4, 1, 2]}}
  - kernel: differ
    global: 64
    args: {x: {count: 64, random: [0, 255]}, y: {count: 64}}
  - kernel: round_large
    global: 1
    args: {y: {count: 3, expect: [6.8056473384187693e38, 5.0706024009129176e30, 255]}}
