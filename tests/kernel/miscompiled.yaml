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
