# The benchmark's cycle-exact timer, built from eccp-sim's objects.

STOPWATCH_SOURCE := userspace/reports/stopwatch.cpp

test-programs: $(STOPWATCH)
$(STOPWATCH): $(SIM_WORK)/$(STOPWATCH_SOURCE).o $(filter-out %/main.cpp.o,$(SIM_OBJECTS))
	@mkdir -p $(@D)
	$(CXX) $(LDFLAGS) $^ -ldl -o $@

-include $(SIM_WORK)/$(STOPWATCH_SOURCE).d

.PHONY: lint-stopwatch
lint: lint-stopwatch
lint-stopwatch: $(RECORDS_H) $(REGISTERS_H) | $(CHECK_TOOLS)
	$(SIM_TIDY) $(STOPWATCH_SOURCE) -- -std=c++20 $(SIM_CPPFLAGS)
