#pragma once

#include <memory>
#include <string>

#include "model.h"

// Loads a profile from ../libexec/eccp-sim, as seen from this program, and powers it on.
std::unique_ptr<Model> load_model(const std::string& profile);
