# Each board's area, and the Acorn's logic delay.
# One core is synthesised once, and counted for each.

SYNTH := $(BUILD)/synth
SYNTH_PASS = $(GENERATE) gateware.synthesis.passes
SYNTH_BOARDS := $(SYNTH)/acorn $(SYNTH)/u250
.PHONY: synth synth-acorn synth-u250

synth: synth-acorn synth-u250

synth-acorn: $(SYNTH)/acorn/timing.txt
	@$(PYTHON) -m gateware.synthesis.report acorn $(SYNTH)/acorn $(BUILD)/synth.json

synth-u250: $(SYNTH)/u250/core.il $(SYNTH)/u250/card.il
	@$(PYTHON) -m gateware.synthesis.report u250 $(SYNTH)/u250 $(BUILD)/synth-u250.json

$(SYNTH_BOARDS:%=%/eccp_card.v): $(SYNTH)/%/eccp_card.v: | $(CHECK_TOOLS)
	$(GENERATE) gateware.generate --board $* --output $(@D)

$(SYNTH)/%/core.il: $(SYNTH)/%/eccp_card.v
	$(SYNTH_PASS) core $* $(@D)

$(SYNTH)/%/card.il: $(SYNTH)/%/eccp_card.v
	$(SYNTH_PASS) card $* $(@D)

$(SYNTH)/acorn/timing.txt: $(SYNTH)/acorn/core.il $(SYNTH)/acorn/card.il \
		$(wildcard gateware/synthesis/*.v)
	$(SYNTH_PASS) timing acorn $(@D)
