# eccp-sim with its own code under ASan and UBSan, for the fuzzing of its socket.

SANITIZED_SIM := $(BUILD)/tests/asan/bin/eccp-sim
SANITIZED_SIM_WORK := $(BUILD)/tests/asan/sim
SANITIZED_SIM_OBJECTS := $(SIM_OBJECTS:$(SIM_WORK)/%=$(SANITIZED_SIM_WORK)/%)
SANITIZED_SIM_FLAGS := $(ASAN_FLAGS) -O0 -g1 -D_GLIBCXX_ASSERTIONS

test-programs: $(SANITIZED_SIM)

$(SANITIZED_SIM_WORK)/%.c.o: %.c $(RECORDS_H) $(REGISTERS_H)
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -fexceptions -MMD -MP $(SIM_CPPFLAGS) $(SANITIZED_SIM_FLAGS) -c $< -o $@

$(SANITIZED_SIM_WORK)/%.cpp.o: %.cpp $(RECORDS_H) $(REGISTERS_H)
	@mkdir -p $(@D)
	$(CXX) -std=c++20 -MMD -MP $(SIM_CPPFLAGS) $(SANITIZED_SIM_FLAGS) -c $< -o $@

# It finds the models, which are not instrumented, through the link.
$(SANITIZED_SIM): $(SANITIZED_SIM_OBJECTS)
	@mkdir -p $(@D)
	ln -sfn ../../libexec $(@D)/../libexec
	$(CXX) $(SANITIZED_SIM_FLAGS) $^ -ldl -o $@

-include $(SANITIZED_SIM_OBJECTS:.o=.d)
