family: lbm
lattice: D3Q19
size: [10, 10, 10]
viscosity: 0.02
steps: 10
