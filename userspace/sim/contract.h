// The host-card contract and the driver's portable files, for C++.
#pragma once

extern "C" {
#include "eccp_ring.h"
#include "eccp_trials.h"
#include "eccp_watch.h"
}
