# A Vivado project for each board, and its bitstream.

BOARD := acorn
CORES :=
CLOCK_MHZ :=
VIVADO := vivado
PROJECTS := $(BUILD)/bitstream
# A folder for each choice, so that no try replaces the bitstream of another.
PROJECT := $(PROJECTS)/$(BOARD)$(CORES:%=-x%)$(CLOCK_MHZ:%=-%mhz)
.PHONY: bitstream

bitstream: $(PROJECT)/eccp_card.tcl
	@echo "The Vivado project is in $(PROJECT). Its build is $$(cat $(PROJECT)/build-id)."
ifneq ($(shell command -v $(VIVADO)),)
	rm -f $(PROJECT)/*.bit $(PROJECT)/*.bin $(PROJECT)/*.mcs
	cd $(PROJECT) && $(VIVADO) -mode batch -source eccp_card.tcl
	@echo "Timing is met. The bitstream is eccp_card.bit there, and the flash image eccp_card.mcs."
else
	@echo "No bitstream was built, and timing was not checked: $(VIVADO) was not found."
	@echo "Where it is, run this in a copy of that folder: vivado -mode batch -source eccp_card.tcl"
endif

$(PROJECT)/eccp_card.tcl: | $(BUILD_TOOLS)
	$(GENERATE) gateware.generate --board='$(BOARD)' --output='$(@D)' --afresh \
		$(if $(CORES),--cores='$(CORES)') $(if $(CLOCK_MHZ),--clock-mhz='$(CLOCK_MHZ)')
