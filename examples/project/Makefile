# The same program without CMake. Needs GNU Make 4.3, and kgen where pkg-config finds it.
KGEN := $(shell pkg-config --variable=kgen kgen)
CPPFLAGS += -Ikernels $(shell pkg-config --cflags kgen)
LDLIBS += $(shell pkg-config --libs kgen)
NAMES := activation cavity

demo: main.o $(NAMES:%=kernels/%.kgen.o)
	$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@

main.o: $(NAMES:%=kernels/%.kgen.h)

kernels/%.kgen.c kernels/%.kgen.h kernels/%.kgb: %.yaml $(KGEN)
	$(KGEN) $< --target sm_90,gfx942,opencl -o kernels --depfile kernels/$*.d

check: $(NAMES:%=kernels/%.kgb)
	$(KGEN) verify $^ --device opencl,sim:gfx942,sim:sm_90

-include $(wildcard kernels/*.d)

# A depfile may name a file that has since been deleted.
%.h %.cl %.npy: ;

.PHONY: check
.PRECIOUS: kernels/%.kgen.c kernels/%.kgen.h kernels/%.kgb
