# Python generators. generate.py records what each one reads, so no rule lists their sources.

GENERATED := $(BUILD)/generated
STAMPS := $(BUILD)/stamps
GENERATOR_RECORDS := $(BUILD)/generators

# In a recipe: $(GENERATE) [--stdout FILE] MODULE ARGUMENT...
GENERATE = $(PYTHON) -m mk.rules.generate $@ $(GENERATOR_RECORDS)

# $(call generated,FILES,STAMP): the generator in the recipe of STAMP, a *.stamp, writes FILES.
# One that comes out the same keeps its time, so nothing is rebuilt from it. The recipe is empty,
# and its + has make look at that time under -n and -q too.
generated = $(eval $1: $2 ;+)

GENERATOR_DEPFILES := $(wildcard $(GENERATOR_RECORDS)/*.d)
include $(GENERATOR_DEPFILES)
$(GENERATOR_DEPFILES): ;
