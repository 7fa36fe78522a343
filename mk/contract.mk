# The host-card contract and the registers, in C and in Java.

GENERATED := $(BUILD)/generated
CONTRACT_SOURCE := $(wildcard gateware/contract/*.py gateware/bindings/*)
RECORDS_H := $(GENERATED)/eccp_records.h $(GENERATED)/eccp_formats.h
REGISTERS_H := $(GENERATED)/eccp_registers.h
CONTRACT_JAVA := $(GENERATED)/java/eccp/jce/Contract.java

$(REGISTERS_H): $(wildcard gateware/*.py gateware/*/*.py)

$(RECORDS_H) $(REGISTERS_H): $(GENERATED)/eccp_%.h: $(CONTRACT_SOURCE) | $(BUILD_TOOLS)
	@mkdir -p $(@D)
	$(PYTHON) -m gateware.bindings.c_$* > $@

$(CONTRACT_JAVA): $(CONTRACT_SOURCE) | $(BUILD_TOOLS)
	@mkdir -p $(@D)
	$(PYTHON) -m gateware.bindings.java > $@

# The C form as a library, which a test compares with the Python one.

test-programs: $(BUILD)/tests/contract_in_c.so

$(BUILD)/tests/contract_in_c.so: tests/card/contract_in_c.c driver/uapi/eccp_checksum.h $(RECORDS_H)
	@mkdir -p $(@D)
	$(CC) -std=c11 -O2 -Wall -Wextra -Wconversion -Idriver/uapi -I$(GENERATED) -shared -fPIC $< -o $@
