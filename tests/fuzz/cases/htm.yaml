family: htm
encoders:
  value: {rdse: {size: 24, active_bits: 4, resolution: auto, buckets: 8, auto_rows: 20}}
  timestamp: {time_of_day: {active_bits: 2, radius: 6}}
spatial_pooler: {columns: 32, active_columns: 4}
temporal_memory:
  cells_per_column: 2
  max_segments: 12
  max_synapses_per_segment: 5
  activation_threshold: 3
  min_threshold: 2
  max_new_synapse_count: 4
anomaly: {learning_period: 2, estimation_samples: 2, reestimation_period: 2, averaging_window: 2}
