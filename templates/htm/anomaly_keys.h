/* Host C, for the generator and the runtime alike: the keys under `anomaly` that count rows.
 * X(member, default, least, most, help) */
#ifndef KGEN_HTM_ANOMALY_KEYS_H
#define KGEN_HTM_ANOMALY_KEYS_H

enum { HTM_MOST_AVERAGED_ROWS = 64 };

#define HTM_ANOMALY_KEYS(X)                                                                       \
    X(learning_period, 150, 0, 1e9, "a stream's first rows, whose raw scores tell nothing")       \
    X(estimation_samples, 100, 1, 1e9, "further rows of warm-up, which show the usual raw score") \
    X(historic_window_size, 1500, 1, 1e9, "rows after which a raw score has faded to 1/e")        \
    X(reestimation_period, 100, 1, 1e6, "rows between updates of the usual raw score")            \
    X(averaging_window, 9, 1, HTM_MOST_AVERAGED_ROWS,                                             \
      "the latest raw scores, whose mean is judged")                                              \
    X(quiet_period, 30, 0, 1e9, "calm rows that end an incident; 0 alarms on each of its rows")

#endif
