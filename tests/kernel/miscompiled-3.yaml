family: kernel
source: miscompiled-3.cl
checks:
  - kernel: negate
    global: 1
    args: {x: [-32768, -32768], y: {count: 3, expect: [-32768, -4681, 1]}}
  - kernel: least
    global: 1
    args: {x: [9, 1, 3], y: {count: 1, expect: [-9]}}
  - kernel: least_short
    global: 2
    args: {x: [-1, 1, -1, -1, -1, -2, -3, -4], y: {count: 2, expect: [0, 1]}}
  - kernel: choose
    global: 64
    local: 32
    args: {x: {count: 128, random: [0, 255]}, y: {count: 65}}
  - kernel: divide_lanes
    global: 1
    args: {x: [37], y: {count: 1, expect: [0, 0, 5, 5]}}
  - kernel: least_in_row
    global: 32
    args: {x: {count: 96, random: [-100, 100]}, y: {count: 32}}
  - kernel: magnitude
    global: 1
    args: {x: [-2147483648], wide: [-9223372036854775808], y: {count: 2, expect: [7, 7]}, mark: 7}
