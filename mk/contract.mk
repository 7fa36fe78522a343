# The C form of the host-card contract.

GENERATED := $(BUILD)/generated
RECORDS_H := $(GENERATED)/eccp_records.h

$(RECORDS_H): gateware/records_header.py gateware/contract.py gateware/curves.py | $(BUILD_TOOLS)
	@mkdir -p $(@D)
	$(PYTHON) -m gateware.records_header > $@
