# eccp-sim with its own code under ASan and UBSan, for the fuzzing of its socket.

$(call require,sim)

SANITIZED_SIM := $(BUILD)/tests/asan/bin/eccp-sim
SANITIZED_SIM_WORK := $(BUILD)/tests/asan/sim
SANITIZED_SIM_OBJECTS := $(SIM_OBJECTS:$(SIM_WORK)/%=$(SANITIZED_SIM_WORK)/%)
SANITIZED_SIM_FLAGS := $(ASAN_FLAGS) -O0 -g1 -D_GLIBCXX_ASSERTIONS

test-programs: $(SANITIZED_SIM)

$(SANITIZED_SIM_WORK)/%.c.o: %.c | $(SIM_GENERATED)
	@mkdir -p $(@D)
	$(CC) $(SIM_CFLAGS) -fexceptions -MMD -MP $(SANITIZED_SIM_FLAGS) -c $< -o $@

$(SANITIZED_SIM_WORK)/%.cpp.o: %.cpp | $(SIM_GENERATED)
	@mkdir -p $(@D)
	$(CXX) $(SIM_CXXFLAGS) -MMD -MP $(SANITIZED_SIM_FLAGS) -c $< -o $@

# It finds the models, which are not instrumented, through the link.
$(SANITIZED_SIM): $(SANITIZED_SIM_OBJECTS)
	@mkdir -p $(@D)
	ln -sfn ../../libexec $(@D)/../libexec
	$(CXX) $(SANITIZED_SIM_FLAGS) $^ -ldl -o $@

-include $(SANITIZED_SIM_OBJECTS:.o=.d)
