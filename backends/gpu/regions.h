/* The parts of a kernel in which lockstep alone would be wrong, and lanes must be scheduled. */
#pragma once

#include "backends/gpu/convergence.h"

/* Every thread of the block enters a region together, and leaves it together or by exiting. */
typedef struct {
    const Station *start; /* the region begins with this block's branch */
    const Station *end;   /* the barrier or the join that follows; NULL if the kernel ends with it */
    LIST(const Station *) stations;
} Region;

typedef struct {
    LIST(Region *) regions; /* which share no block */
    Map by_station;
} Regions;

/* Each barrier and the return must begin a block. */
Regions regions_find(Gpu *gpu, const Convergence *convergence);
