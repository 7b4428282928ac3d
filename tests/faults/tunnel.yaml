# A few cells with some of everything that needs memory on the host.
family: lbm
lattice: D3Q19
size: [8, 5, 6]
viscosity: 0.05
boundaries:
  x-: {inlet: ["0.1 * y * (ny - y) / ny^2", 0, 0]}
  x+: open_outlet
  y-: wall
  y+: {wall: [0.02, 0, 0]}
obstacles:
  wedge: {stl: ../lbm/fixtures/wedge.stl, scale: 3, translate: [1.7, 1.1, 1.3]}
  post: {where: "(x - 5.5)^2 + (y - 2.5)^2 - 0.5"}
schedule: {steps_per_sweep: 1}
steps: 2
