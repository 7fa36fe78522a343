# Each board's area, and the logic delay of the 7-series ones.
# One core is synthesised once, and counted for each.

SYNTH := $(BUILD)/synth
SYNTH_PASS = $(GENERATE) gateware.synthesis.passes
SYNTH_BOARDS := $(SYNTH)/acorn $(SYNTH)/litefury $(SYNTH)/u250
.PHONY: synth synth-acorn synth-litefury synth-u250

synth: synth-acorn synth-litefury synth-u250

synth-acorn: $(SYNTH)/acorn/timing.txt
	@$(PYTHON) -m gateware.synthesis.report acorn $(SYNTH)/acorn $(BUILD)/synth.json

synth-litefury: $(SYNTH)/litefury/timing.txt
	@$(PYTHON) -m gateware.synthesis.report litefury $(SYNTH)/litefury $(BUILD)/synth-litefury.json

synth-u250: $(SYNTH)/u250/core.il $(SYNTH)/u250/card.il
	@$(PYTHON) -m gateware.synthesis.report u250 $(SYNTH)/u250 $(BUILD)/synth-u250.json

$(SYNTH_BOARDS:%=%/eccp_card.v): $(SYNTH)/%/eccp_card.v: | $(CHECK_TOOLS)
	$(GENERATE) gateware.generate --board $* --output $(@D)

$(SYNTH)/%/core.il: $(SYNTH)/%/eccp_card.v
	$(SYNTH_PASS) core $* $(@D)

# The same core, for the same family.
$(SYNTH)/litefury/core.il: $(SYNTH)/acorn/core.il $(SYNTH)/litefury/eccp_card.v
	cmp $(<D)/eccp_core.v $(@D)/eccp_core.v
	cp $< $(<:.il=.json) $(@D)

$(SYNTH)/%/card.il: $(SYNTH)/%/eccp_card.v
	$(SYNTH_PASS) card $* $(@D)

$(SYNTH)/acorn/timing.txt $(SYNTH)/litefury/timing.txt: $(SYNTH)/%/timing.txt: \
		$(SYNTH)/%/core.il $(SYNTH)/%/card.il $(wildcard gateware/synthesis/*.v)
	$(SYNTH_PASS) timing $* $(@D)
