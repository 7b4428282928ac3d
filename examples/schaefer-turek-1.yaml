# Schaefer and Turek's case 2D-1: steady flow past a cylinder in a channel, at Reynolds number 20.
# The pressure drop is from the probe `front` to `back`.
family: lbm
lattice: D2Q9
collision: trt
units: si
domain: [2.2, 0.41]
cell_size: 0.00125              # 80 cells a diameter
time_step: 0.000125             # the top of the inflow is 0.03 cells a step
density: 1
viscosity: 0.001
boundaries:
  x-: {inlet: ["4 * 0.3 * y * (0.41 - y) / 0.41^2", 0]}
  x+: pressure_outlet
  y-: wall
  y+: wall
obstacles:
  cylinder: {where: "sqrt((x-0.2)^2 + (y-0.2)^2) - 0.05"}
initial:
  velocity: ["4 * 0.3 * y * (0.41 - y) / 0.41^2", 0]
reference: {area: 0.1, speed: 0.2}
probes: {front: [0.15, 0.2], back: [0.25, 0.2]}
forces_every: 0.02
duration: 30
