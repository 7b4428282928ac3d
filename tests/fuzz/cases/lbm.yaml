# The states in ../findings were saved under the specs in this folder, so they must not change.
family: lbm
size: [6, 4]
viscosity: 0.1
steps: 6
forces_every: 2
converge: {tolerance: 1e-9, every: 2}
probes: {middle: [3, 2]}
