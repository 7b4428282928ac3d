# Schaefer and Turek's case 2D-2: vortices shed by a cylinder in a channel, at Reynolds number 100.
# Sound would ride on the forces, so the Mach number is low, the outlet lets sound leave, and
# the flow starts with the profile of the inlet.
family: lbm
lattice: D2Q9
collision: trt
units: si
domain: [2.2, 0.41]
cell_size: 0.00125              # 80 cells a diameter
time_step: 0.00002              # the top of the inflow is 0.024 cells a step
density: 1
viscosity: 0.001
boundaries:
  x-: {inlet: ["4 * 1.5 * y * (0.41 - y) / 0.41^2", 0]}
  x+: open_outlet
  y-: wall
  y+: wall
obstacles:
  cylinder: {where: "sqrt((x-0.2)^2 + (y-0.2)^2) - 0.05"}
initial:
  velocity: ["4 * 1.5 * y * (0.41 - y) / 0.41^2", 0]
reference: {area: 0.1, speed: 1}
probes: {front: [0.15, 0.2], back: [0.25, 0.2]}
forces_every: 0.0028
energy_every: 0
average_from: 6.5
duration: 8
