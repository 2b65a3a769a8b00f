#include "launch/feature.h"

extern const struct run_feature spark_log_feature;

const struct run_feature *const run_features[] = {
    &spark_log_feature,
    NULL,
};
