// The host-card contract and the driver's portable files, for C++.
#pragma once

extern "C" {
#include "core/ring.h"
#include "core/known_answers.h"
#include "core/hang.h"
}
