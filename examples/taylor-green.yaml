# The Taylor-Green vortex at Reynolds number 1,600. energy.csv shows it decay, fastest near time 9.
# It takes 21 GB, or half as much on one grid.
family: lbm
lattice: D3Q19
collision: bgk
units: si
domain: [6.283185307179586, 6.283185307179586, 6.283185307179586]
cell_size: 0.01227184630308513  # 512 cells a side
time_step: 0.001227184630308513 # the top speed is 0.1 cells a step
density: 1
viscosity: 0.000625
initial:
  velocity: ["sin(x) * cos(y) * cos(z)", "-cos(x) * sin(y) * cos(z)", 0]
  # The pressure that belongs to it, over the square of the speed of sound, 100/3.
  density: "1 + 0.03 * (cos(2*x) + cos(2*y)) * (cos(2*z) + 2) / 16"
energy_every: 48 steps
write_fields: false
duration: 10
