// The host-card contract and the driver's portable core, for C++.
#pragma once

extern "C" {
#include "core/channel.h"
#include "core/query.h"
#include "core/recovery.h"
}
