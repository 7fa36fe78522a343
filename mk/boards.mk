# A Vivado project for each board, and its bitstream.

BOARD := acorn
VIVADO := vivado
PROJECTS := $(BUILD)/bitstream
PROJECT := $(PROJECTS)/$(BOARD)
.PHONY: bitstream

bitstream: $(PROJECT)/eccp_card.tcl
	@echo "The Vivado project is in $(PROJECT)."
ifneq ($(shell command -v $(VIVADO)),)
	rm -f $(PROJECT)/eccp_card.bit $(PROJECT)/eccp_card.mcs
	cd $(PROJECT) && $(VIVADO) -mode batch -source eccp_card.tcl
	@echo "Timing is met. The bitstream is eccp_card.bit there, and the flash image eccp_card.mcs."
else
	@echo "No bitstream was built, and timing was not checked: $(VIVADO) was not found."
	@echo "Where it is, run this in a copy of that folder: vivado -mode batch -source eccp_card.tcl"
endif

$(PROJECTS)/%/eccp_card.tcl: | $(BUILD_TOOLS)
	rm -rf $(@D)
	$(GENERATE) gateware.generate --board $* --output $(@D)
