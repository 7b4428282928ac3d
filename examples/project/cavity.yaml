family: lbm
lattice: D2Q9
size: [32, 32]
collision: bgk
viscosity: 0.05
boundaries: {x-: wall, x+: wall, y-: wall, y+: {wall: [0.1, 0]}}
