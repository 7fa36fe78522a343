// The host-card contract and the driver's ring logic, for C++.
#pragma once

extern "C" {
#include "eccp_ring.h"
}
