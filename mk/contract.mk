# The host-card contract and the registers, in C and in Java.

RECORDS_H := $(GENERATED)/eccp_records.h $(GENERATED)/eccp_formats.h
REGISTERS_H := $(GENERATED)/eccp_registers.h
JAVA_PACKAGE := $(GENERATED)/java/eccp/jce
CONTRACT_JAVA := $(JAVA_PACKAGE)/Contract.java $(JAVA_PACKAGE)/Operation.java
CONTRACT_CFLAGS := -I$(GENERATED) -Idriver/uapi

$(call generated,$(RECORDS_H) $(REGISTERS_H),$(GENERATED)/eccp_%.h: $(STAMPS)/c_%.stamp)
$(patsubst %,$(STAMPS)/c_%.stamp,records formats registers): $(STAMPS)/c_%.stamp: | $(BUILD_TOOLS)
	$(GENERATE) --stdout $(GENERATED)/eccp_$*.h gateware.bindings.c_$*

$(call generated,$(CONTRACT_JAVA),$(JAVA_PACKAGE)/%.java: $(STAMPS)/java_%.stamp)
$(patsubst %,$(STAMPS)/java_%.stamp,Contract Operation): $(STAMPS)/java_%.stamp: | $(BUILD_TOOLS)
	$(GENERATE) --stdout $(JAVA_PACKAGE)/$*.java gateware.bindings.java $*

# The C form as a library, which a test compares with the Python one.

CONTRACT_IN_C := tests/card/contract_in_c.c
CONTRACT_IN_C_CFLAGS := -std=c11 -Wall -Wextra -Wconversion $(CONTRACT_CFLAGS)

test-programs: $(BUILD)/tests/contract_in_c.so

$(call compile,$(CONTRACT_IN_C),CONTRACT_IN_C_CFLAGS,$(RECORDS_H))
$(BUILD)/tests/contract_in_c.so: $(call objects,$(BUILD),$(CONTRACT_IN_C))
	$(LINK) -shared
