#pragma once

typedef enum { NEAR, FAR = 7 } reach;

typedef struct {
    char tag;
    float3 position;
    double weight;
    short counts[3];
    reach range;
} particle;
