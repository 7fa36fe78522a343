#pragma once

#include <ostream>

#include "driver_host.h"
#include "model.h"
#include "root_complex.h"

// Writes what has happened since power-on, as one JSON object.
void write_report(std::ostream& out, const Model& model, const RootComplex& root_complex,
                  DriverHost& driver);
