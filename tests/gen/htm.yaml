# Stands for the preset, whose schedules take minutes to compile for every target.
family: htm
input_bits: 512
schedule: {group_items: 64}
