LIBRARY_SOURCES += $(wildcard backends/common/*.c backends/cpu/*.c backends/cpu/vector/*.c)

# The runtime that goes into CPU images: one relocatable object for each level, with a section for each
# function, so that an image takes only what it calls.
CPU_LEVELS := x86-64-v2 x86-64-v3 x86-64-v4
CPU_RUNTIME_SOURCES := $(wildcard backends/cpu/runtime/*.c)
CPU_RUNTIME_FLAGS := -std=gnu17 -I. -O2 -fPIC -fvisibility=hidden -ffreestanding -ffunction-sections \
    -fdata-sections -fno-stack-protector -fno-asynchronous-unwind-tables -fno-jump-tables -ffp-contract=off \
    -fcf-protection=none -mno-vzeroupper
# This warning takes no account of inlining.
CPU_RUNTIME_WARNINGS := $(WARNINGS) -Wno-excessive-regsave

$(BUILD)/cpu-runtime/%.o: $(CPU_RUNTIME_SOURCES) $(wildcard backends/cpu/runtime/*.h support/*_abi.h)
	@mkdir -p $(@D)
	$(CLANG) $(CPU_RUNTIME_FLAGS) $(CPU_RUNTIME_WARNINGS) -march=$* -nostdlib -r $(CPU_RUNTIME_SOURCES) -o $@

$(BUILD)/objects/backends/cpu/levels.o: $(CPU_LEVELS:%=$(BUILD)/cpu-runtime/%.o)
lint/backends/cpu/runtime/%.c: LINT_FLAGS += $(CPU_RUNTIME_WARNINGS)
